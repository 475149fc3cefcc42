package dwarf

import (
	"fmt"

	"btfilt/resolve/internal/source"
)

// An encoding is what the sizes of forms depend on.
type encoding struct {
	version                 uint8
	addressSize, offsetSize uint8
}

func (e encoding) check() error {
	if e.version < 2 || e.version > 5 {
		return fmt.Errorf("unknown DWARF version %d", e.version)
	}
	if e.addressSize < 2 || e.addressSize > 8 {
		return fmt.Errorf("impossible address size %d", e.addressSize)
	}
	return nil
}

// variable is the size of a form that has to be read to be skipped.
const variable = 0xff

func (e encoding) sizeOf(f form) uint8 {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formAddr:
		return e.addressSize
	case formRefAddr:
		if e.version == 2 {
			return e.addressSize
		}
		return e.offsetSize
	case formStrp, formSecOffset, formStrpSup, formLineStrp, formGNURefAlt, formGNUStrpAlt:
		return e.offsetSize
	}
	return variable
}

// A value is an attribute as stored; what its number means depends on its form.
// For an inline string or an expression it is its offset in the unit or line table.
type value struct {
	form   form
	number uint64
}

// variableValue reads a form whose size is [variable].
func (e encoding) variableValue(c *cursor, f form) value {
	for f == formIndirect {
		f = form(c.uleb())
		if e.sizeOf(f) != variable {
			return value{f, c.uint(e.sizeOf(f))}
		}
	}
	v := value{form: f}
	switch f {
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		v.number = c.uleb()
	case formSdata:
		v.number = uint64(c.sleb())
	case formString:
		v.number = c.offset()
		c.skipText()
	case formExprloc, formBlock:
		v.number = c.offset()
		c.skip(c.uleb())
	case formBlock1:
		v.number = c.offset()
		c.skip(c.uint(1))
	case formBlock2:
		c.skip(c.uint(2))
	case formBlock4:
		c.skip(c.uint(4))
	case formData16:
		c.skip(16)
	default:
		c.fail(fmt.Errorf("unknown form %#x", uint16(f)))
	}
	return v
}

// text returns a string attribute of one of the unit's entries.
func (u *unit) text(v value) (string, error) {
	switch v.form {
	case formString:
		return u.Info.String(u.offset + v.number)
	case formStrp:
		return u.Str.String(v.number)
	case formLineStrp:
		return u.LineStr.String(v.number)
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4, formGNUStrIndex:
		offset, err := u.uintAt(&u.StrOffsets, u.strOffsetsBase+v.number*uint64(u.offsetSize), u.offsetSize)
		if err != nil {
			return "", err
		}
		return u.Str.String(offset)
	case formStrpSup, formGNUStrpAlt:
		supplement, err := u.file.supplement()
		if err != nil {
			return "", err
		}
		return supplement.Str.String(v.number)
	}
	return "", nil
}

func (v value) isAddress() bool {
	return v.form == formAddr || v.form == formAddrx || v.form == formGNUAddrIndex || v.form >= formAddrx1 && v.form <= formAddrx4
}

func (u *unit) address(v value) (source.Address, error) {
	if v.form == formAddr || !v.isAddress() {
		return source.Address(v.number), nil
	}
	return u.indexedAddress(v.number)
}

func (u *unit) indexedAddress(index uint64) (source.Address, error) {
	a, err := u.uintAt(&u.Addr, u.addrBase+index*uint64(u.addressSize), u.addressSize)
	return source.Address(a), err
}

// A ref is an entry, by its unit and its offset in that unit. The zero ref is none.
type ref struct {
	unit   *unit
	offset uint64
}

func (u *unit) reference(v value) (ref, error) {
	switch v.form {
	case formRef1, formRef2, formRef4, formRef8, formRefUdata:
		return ref{u, v.number}, nil
	case formRefAddr:
		if v.number-u.offset < u.size {
			return ref{u, v.number - u.offset}, nil
		}
		return u.file.refAt(v.number)
	case formRefSup4, formRefSup8, formGNURefAlt:
		supplement, err := u.file.supplement()
		if err != nil {
			return ref{}, err
		}
		return supplement.refAt(v.number)
	}
	return ref{}, nil
}
