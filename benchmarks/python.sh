#!/usr/bin/env bash
# The figures of docs/python.md. It needs python3 with PyTorch, Triton and CuPy. Usage: benchmarks/python.sh.
set -euo pipefail
export PYTHONPATH=$PWD/python${PYTHONPATH:+:$PYTHONPATH} TIMEFORMAT='That took %1R s.'

echo "== Four Triton variants, once compiled"
build/lockstep check examples/triton_softmax.py --require-gpu >/dev/null
time build/lockstep check examples/triton_softmax.py --require-gpu

echo "== A NumPy case on two cores"
time taskset -c 0,1 build/lockstep check examples/softmax.py softmax/reference softmax/wide

echo "== The clock"
python3 benchmarks/python_overhead.py
python3 benchmarks/python_do_bench.py 256,1024,2048
build/lockstep sweep examples/triton_softmax.py softmax/fresh rows=cols=256,1024,2048 --require-gpu

echo "== Triton, torch.compile, CuPy and load_inline"
build/lockstep sweep examples/frameworks.py n=1048576 --require-gpu

echo "== Ten wrong kernels"
python3 examples/wrong_kernels.py
build/lockstep check examples/wrong_kernels.py '*/[!r]*' rows=3 cols=100 --require-gpu || (($? == 1))
