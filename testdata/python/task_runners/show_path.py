import os
import subprocess
import sys

from src import shop

print(shop.total(len(sys.argv)), os.environ.get("PYTHONPATH"), sys.path, flush=True)
if len(sys.argv) == 1:
    subprocess.run([sys.executable, __file__, "again"])
