package dwarf

import (
	std "debug/dwarf"
	"testing"
)

// See 2.13.2 for specifications, and 3.3.8 for abstract origins.
func TestNames(t *testing.T) {
	const mipsLinkageName = 0x2007
	code := subprogram().covering(0x1000, 0x1010)
	specified := refer(std.AttrSpecification, "declaration")
	declaration := subprogram(named("f")).as("declaration")
	in := func(tag std.Tag, name string, child node) node {
		if name == "" {
			return die(tag).holding(child)
		}
		return die(tag, named(name)).holding(child)
	}
	for _, test := range []struct {
		name     string
		language uint64
		entries  []node
		want     string
	}{
		{"C has only names", languageC, []node{in(std.TagSubprogram, "outer", code.with(named("f")))}, "f a.c:7"},
		{"a linkage name comes first", languageCXX, []node{code.with(named("f"), linkage("_Z1fv"))}, "_Z1fv a.c:7"},
		{"the older linkage name", languageCXX, []node{code.with(attr{name: mipsLinkageName, form: 0x08, data: str("_Z1fv")})}, "_Z1fv a.c:7"},
		{"through a specification", languageCXX, []node{code.with(named("own"), specified), declaration.with(linkage("_Z1fv"))}, "_Z1fv a.c:7"},
		{"through an origin and its specification", languageC, []node{
			declaration, subprogram(specified).as("abstract"), code.with(refer(std.AttrAbstractOrigin, "abstract")),
		}, "f a.c:7"},
		{"the nearest name", languageC, []node{declaration, code.with(named("own"), specified)}, "own a.c:7"},
		{"no name", languageCXX, []node{code}, "a.c:7"},

		{"the scopes are the declaration's", languageCXX, []node{
			in(std.TagNamespace, "before", subprogram()),
			in(std.TagNamespace, "shop", in(std.TagClassType, "Till", declaration)),
			in(std.TagNamespace, "elsewhere", code.with(specified)),
		}, "shop::Till::f a.c:7 (plain)"},
		{"a scope is named through its specification", languageCXX, []node{
			in(std.TagNamespace, "shop", die(std.TagStructType, named("Till")).as("declaration")),
			die(std.TagStructType, specified).holding(code.with(named("f"))),
		}, "shop::Till::f a.c:7 (plain)"},
		{"unnamed scopes", languageCXX, []node{in(std.TagNamespace, "", in(std.TagUnionType, "", code.with(named("f"))))},
			"(anonymous namespace)::{unnamed type}::f a.c:7 (plain)"},
		{"a lambda in a block", languageCXX, []node{
			in(std.TagSubprogram, "main", in(std.TagLexDwarfBlock, "", in(std.TagStructType, "<lambda(int)>", code.with(named("operator()"))))),
		}, "main::{lambda}::operator() a.c:7 (plain)"},
		{"Rust has scopes too", 0x1c, []node{in(std.TagNamespace, "app", code.with(named("f")))}, "app::f a.c:7 (plain)"},
		{"only the outermost name counts as plain", languageCXX, []node{
			declaration, code.with(linkage("_Z1gv")).holding(call("declaration", 20).covering(0x1000, 0x1010)),
		}, "f a.c:7 < _Z1gv a.c:20"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := sectionsWith(root(test.language, test.entries...))
			check(t, open(s, liveCode(), otherFiles{}), answers{0x1000: test.want}, "")
		})
	}
}

// Link-time optimization refers to other units, and dwz to another file.
func TestNamesFromOtherUnits(t *testing.T) {
	code := subprogram().covering(0x1000, 0x1010)
	declaring := die(std.TagCompileUnit, number(std.AttrLanguage, languageCXX)).holding(
		die(std.TagNamespace, named("shop")).holding(subprogram(named("f")).as("f")))
	s := sectionsWith(root(languageC, code.with(attr{name: std.AttrAbstractOrigin, form: 0x10, target: "f"})), declaring)
	check(t, open(s, liveCode(), otherFiles{}), answers{0x1000: "shop::f a.c:7 (plain)"}, "")

	const firstChild = 12 // after a header and a root with no attributes
	supplement := sectionsWith(die(std.TagPartialUnit).holding(subprogram(named("shared"))))
	for _, f := range []form{0x1c, 0x1f20} {
		s := sectionsWith(root(languageC, code.with(attr{name: std.AttrAbstractOrigin, form: f, data: u32(firstChild)})))
		check(t, open(s, liveCode(), otherFiles{supplement: supplement}), answers{0x1000: "shared a.c:7"}, "")
		check(t, open(s, liveCode(), otherFiles{}), answers{0x1000: "a.c:7 (damaged)"}, "not found")
	}
}
