; CHECK: error: it needs 232449 bytes of shared memory, and the limit is 232448
@first = addrspace(3) global [232448 x i8] undef
@second = addrspace(3) global i8 undef
