; The user's closure reaches a barrier through the library's `sum`.
; PARALLEL:
; CHECK: error: the closures of a `#[parallel]` function cannot use barriers
declare void @__dcompute_barrier()

define void @__dcompute_entry(ptr %arguments) !dbg !4 {
  call void @sum(), !dbg !DILocation(line: 1, scope: !4)
  ret void
}

define void @sum() !dbg !5 {
  call void @__dcompute_barrier(), !dbg !DILocation(line: 1, scope: !5)
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "kernels/src/lib.rs", directory: "/project")
!3 = !DIFile(filename: "dcompute/src/block.rs", directory: "/project")
!4 = distinct !DISubprogram(name: "closure", file: !2, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!5 = distinct !DISubprogram(name: "sum", file: !3, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!6 = !DISubroutineType(types: !{})
