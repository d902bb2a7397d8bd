; Only what the kernel reaches counts, through addresses too.
; CHECK: error:
; CHECK-DAG: the mutable static `counter`
; CHECK-DAG: the thread-local `seed`
; CHECK-DAG: the foreign function `getpid`
; CHECK-DAG: inline assembly
; CHECK-DAG: `llvm.x86.rdtsc`, an intrinsic of one architecture
; CHECK-NOT: unreached
@counter = global i32 0
@seed = thread_local global i32 0
@table = constant [1 x ptr] [ptr @indirect]

declare i32 @getpid()
declare void @unreached()
declare i64 @llvm.x86.rdtsc()

define void @indirect() {
  call i32 @getpid()
  call void asm sideeffect "nop", ""()
  call i64 @llvm.x86.rdtsc()
  ret void
}

define void @host_only() {
  call void @unreached()
  ret void
}

define void @__dcompute_entry(ptr %out) {
  store i32 1, ptr @counter
  store i32 1, ptr @seed
  store ptr @table, ptr %out
  ret void
}
