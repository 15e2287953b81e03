import numpy as np

x = np.float64(1.5)  #? global: 1.5
x = np.float32(0.25)  #? global: 0.25
x = np.int8(-3)  #? global: -3
x = np.uint64(2**63)  #? global: big 9223372036854775808
x = np.bool_(True)  #? global: true
