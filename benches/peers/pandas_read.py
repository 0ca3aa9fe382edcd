"""Prints the seconds that pandas takes to load a CSV file: `python pandas_read.py FILE`."""

import sys
import time

import pandas as pd

if __name__ == "__main__":
    start = time.perf_counter()
    pd.read_csv(sys.argv[1])
    print(time.perf_counter() - start)
