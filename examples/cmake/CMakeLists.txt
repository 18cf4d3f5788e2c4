# cmake -S examples/cmake -B out -DCMAKE_PREFIX_PATH=PREFIX && cmake --build out && ctest --test-dir out
cmake_minimum_required(VERSION 3.18)
project(smooth C CXX)

# The project as it was.
add_executable(smooth ../existing/smooth.c ../existing/smooth_fast.cpp)

# What Lockstep adds.
find_package(lockstep REQUIRED)
enable_testing()
lockstep_add_plugin(check_smooth TARGET smooth SOURCES ../wrapped.c ARGS count=1,100,5000)
