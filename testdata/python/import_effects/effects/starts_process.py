import subprocess

RESULT = subprocess.Popen(["sh", "-c", "exit 3"]).wait
