"""The little that kotsim adds to numba. It rests on numba's private API, so pyproject.toml pins the minor version.

    records   annotated classes that give numpy and compiled code one layout
    pointers  numba's types for those records: a pointer, read as a C struct is
    jit       the decorators `kernel` and `entry`
    linking   compiling an entry and all its kernels as one program
    loading   making machine code of that, and loading it
    machine   operations that numba lacks, such as counting bits and calling an address
    vectors   arithmetic on many numbers at once
    cache     where compiled code is kept, under a digest of its sources

docs/architecture.md says how to move to a new numba.
"""
