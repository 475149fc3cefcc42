package dwarf

// The numbers below are those of the DWARF 5 standard, and GNU's additions.

type tag uint16

const (
	tagClass      tag = 0x02
	tagEnum       tag = 0x04
	tagBlock      tag = 0x0b
	tagStruct     tag = 0x13
	tagUnion      tag = 0x17
	tagInlined    tag = 0x1d
	tagModule     tag = 0x1e
	tagCatchBlock tag = 0x25
	tagSubprogram tag = 0x2e
	tagTryBlock   tag = 0x32
	tagVariable   tag = 0x34
	tagNamespace  tag = 0x39
)

// A field is an attribute that symbolizing uses, and its place in an [entry].
type field uint8

const (
	ignored field = iota
	atSibling
	atName
	atLinkageName
	atOrigin // an entry that completes this one
	atDeclLine
	atDeclFile
	atLocation
	atLowPC
	atHighPC
	atRanges
	atCallFile
	atCallLine
	atCallColumn
	atDiscriminator
	atLanguage
	atCompDir
	atStmtList
	atStrOffsetsBase
	atAddrBase
	atRngListsBase
	atRangesBase
	atDWOName
	atDWOID
	fieldCount
)

func fieldOf(attribute uint64) field {
	switch attribute {
	case 0x01:
		return atSibling
	case 0x03:
		return atName
	case 0x6e, 0x2007: // linkage_name, MIPS_linkage_name
		return atLinkageName
	case 0x31, 0x47: // abstract_origin, specification
		return atOrigin
	case 0x3b:
		return atDeclLine
	case 0x3a:
		return atDeclFile
	case 0x02:
		return atLocation
	case 0x2136:
		return atDiscriminator
	case 0x11:
		return atLowPC
	case 0x12:
		return atHighPC
	case 0x55:
		return atRanges
	case 0x58:
		return atCallFile
	case 0x59:
		return atCallLine
	case 0x57:
		return atCallColumn
	case 0x13:
		return atLanguage
	case 0x1b:
		return atCompDir
	case 0x10:
		return atStmtList
	case 0x72:
		return atStrOffsetsBase
	case 0x73, 0x2133: // addr_base, GNU_addr_base
		return atAddrBase
	case 0x74:
		return atRngListsBase
	case 0x2132:
		return atRangesBase
	case 0x76, 0x2130: // dwo_name, GNU_dwo_name
		return atDWOName
	case 0x2131:
		return atDWOID
	}
	return ignored
}

type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
)

type unitKind uint8

const (
	unitCompile      unitKind = 1
	unitType         unitKind = 2
	unitSkeleton     unitKind = 4
	unitSplitCompile unitKind = 5
	unitSplitType    unitKind = 6
)

// mangles reports whether a language's functions live in namespaces.
func mangles(language uint64) bool {
	switch language {
	case 0x04, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x3a: // C++, by year
		return true
	case 0x11, 0x1c: // Objective-C++, Rust
		return true
	}
	return false
}
