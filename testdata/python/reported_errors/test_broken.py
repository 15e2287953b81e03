raise ImportError("this file cannot be collected")
