"""The little that kotsim adds to numba. No other package imports numba or llvmlite.

This one rests on their private API, so pyproject.toml pins their minor versions.

    records      annotated classes that give numpy and compiled code one layout
    pointers     numba's types for those records: a pointer, read as a C struct is
    jit          the decorators `kernel` and `entry`
    interpreter  running entries as plain Python
    linking      compiling an entry and all its kernels as one program
    loading      making machine code of that, and loading it
    cache        where compiled code is kept, under a digest of its sources
    machine      operations that numba lacks, such as counting bits and calling an address
    vectors      arithmetic on many numbers at once
    views        read-only classes through which a plug-in sees records
    user_code    compiling a plug-in's functions, so that a failure tells its line

docs/architecture.md says how to move to a new numba.
"""
