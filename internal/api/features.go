package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// features lists what a user of the packages can rely on. Each line is worded
// so that a compatible change leaves it in the list.
func features(public []*types.Package) []string {
	l := lister{namer: newNamer(public)}
	for _, object := range exported(public) {
		l.object(object)
	}
	slices.Sort(l.lines)
	return l.lines
}

func exported(packages []*types.Package) (objects []types.Object) {
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

type lister struct {
	namer
	lines []string
}

// add starts a line with its subject, so that sorting gathers a type's lines.
func (l *lister) add(subject, feature string) { l.lines = append(l.lines, subject+": "+feature) }

func (l *lister) object(object types.Object) {
	name := qualified(object)
	switch object := object.(type) {
	case *types.Const:
		l.add(name, fmt.Sprintf("const %s = %s", l.spell(object.Type()), object.Val().ExactString()))
	case *types.Var:
		l.add(name, "var "+l.spell(object.Type()))
	case *types.Func:
		l.add(name, l.spell(object.Type()))
	case *types.TypeName:
		l.namedType(name, types.Unalias(object.Type()))
	}
}

func (l *lister) namedType(name string, t types.Type) {
	named, ok := t.(*types.Named)
	if !ok || l.spell(t) != name {
		l.add(name, "alias of "+l.spell(t))
		return
	}
	kind := "type" + l.typeParameters(named.TypeParams())
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		l.add(name, kind+" struct")
		l.fields(name, "field", underlying)
	case *types.Interface:
		// Users implement it, so one more method is a change too.
		l.add(name, kind+" interface of only "+strings.Join(methodNames(underlying), ", "))
	default:
		l.add(name, kind+" "+l.spell(underlying))
	}
	if types.Comparable(t) {
		l.add(name, "comparable")
	}
	l.methods(name, "method of a value", t)
	l.methods(name, "method of a pointer", types.NewPointer(t))
}

func (l *lister) fields(owner, kind string, s *types.Struct) {
	for field := range s.Fields() {
		subject := owner + "." + field.Name()
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			l.add(subject, "embedded "+kind+" "+l.spell(field.Type()))
		case field.Exported():
			l.add(subject, kind+" "+l.spell(field.Type()))
		case field.Embedded() && isStruct:
			l.fields(owner, "promoted field", inner)
		}
	}
}

func (l *lister) methods(owner, kind string, receiver types.Type) {
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			l.add(owner+"."+method.Obj().Name(), kind+", "+l.spell(method.Type()))
		}
	}
}

func methodNames(i *types.Interface) (names []string) {
	for method := range i.Methods() {
		names = append(names, method.Name())
	}
	return names
}
