package dwarf

import (
	"strings"

	"btfilt/resolve/internal/section"
)

// isObjectiveC recognises a method such as -[Till ringUp:], whose name holds its class already.
func isObjectiveC(name string) bool {
	return strings.HasPrefix(name, "-[") || strings.HasPrefix(name, "+[")
}

// isSwift recognises the linkage names of Swift 4.2 and later, and of Embedded Swift.
func isSwift(linkage string) bool {
	return len(linkage) > 2 && linkage[0] == '$' && strings.IndexByte("sSe", linkage[1]) >= 0
}

// swiftName spells a function by its plain name and its scopes, as in Shop.Till.total.get,
// since btfilt cannot demangle Swift. A thunk or closure has only its linkage name.
func swiftName(r ref, linkage string) (string, error) {
	d, err := declare(r, false)
	if err != nil || d.name == "" {
		return linkage, err
	}
	full := d.name
	for hops := 0; hops < maxHops && len(full) < section.MaxString; hops++ {
		parent, err := d.at.parent()
		if err != nil || parent.unit == nil {
			return full, err
		}
		d, err = declare(parent, false)
		if err != nil {
			return full, err
		}
		// A generic type is wrapped in one that has no name, or a mangled one.
		if d.name != "" && !isSwift(d.name) {
			full = d.name + "." + full
		}
	}
	return full[:min(len(full), section.MaxString)], nil
}
