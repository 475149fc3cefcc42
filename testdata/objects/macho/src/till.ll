; Debug info in the shape that swiftc gives a getter and a closure, written out by hand.
declare void @reject(i32)

define void @"$s4Shop4TillV5totalSivg"() "frame-pointer"="all" !dbg !5 {
  notail call void @reject(i32 1), !dbg !6
  ret void, !dbg !6
}

define void @"$s4Shop4openyyFyycfU_"() "frame-pointer"="all" !dbg !7 {
  notail call void @reject(i32 2), !dbg !8
  ret void, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!10, !11}
!0 = distinct !DICompileUnit(language: DW_LANG_Swift, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "Till.swift", directory: "/src")
!2 = !DIModule(scope: null, name: "Shop")
!3 = !DICompositeType(tag: DW_TAG_structure_type, name: "Till", scope: !2, file: !1, size: 64, runtimeLang: DW_LANG_Swift, identifier: "$s4Shop4TillVD")
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "total.get", linkageName: "$s4Shop4TillV5totalSivg", scope: !3, file: !1, line: 11, type: !4, spFlags: DISPFlagDefinition, unit: !0, declaration: !9)
!6 = !DILocation(line: 12, scope: !5)
!7 = distinct !DISubprogram(linkageName: "$s4Shop4openyyFyycfU_", scope: !2, file: !1, line: 21, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocation(line: 22, scope: !7)
!9 = !DISubprogram(name: "total.get", linkageName: "$s4Shop4TillV5totalSivg", scope: !3, file: !1, line: 11, type: !4, spFlags: 0)
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !{i32 7, !"Dwarf Version", i32 4}
