; CHECK: error: it needs 49153 bytes of shared memory, and the limit is 49152
@first = addrspace(3) global [49152 x i8] undef
@second = addrspace(3) global i8 undef
