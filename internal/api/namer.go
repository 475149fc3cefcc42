package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// A namer spells types as a user knows them. It holds the public names of
// types that internal packages declare, so that moving one there changes no line.
type namer map[*types.TypeName]string

func newNamer(public []*types.Package) namer {
	n := namer{}
	for _, object := range exported(public) {
		alias, isType := object.(*types.TypeName)
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if !isType || !isNamed || !isHidden(named.Obj()) {
			continue
		}
		// Of several aliases, the one that keeps the type's own name wins.
		declared := named.Obj()
		if n[declared] == "" || alias.Name() == declared.Name() && !strings.HasSuffix(n[declared], "."+declared.Name()) {
			n[declared] = qualified(alias)
		}
	}
	return n
}

func isHidden(declared *types.TypeName) bool {
	return declared.Pkg() != nil && (!declared.Exported() || slices.Contains(strings.Split(declared.Pkg().Path(), "/"), "internal"))
}

func qualified(object types.Object) string {
	if object.Pkg() == nil { // such as error
		return object.Name()
	}
	return strings.TrimPrefix(object.Pkg().Path(), "btfilt/") + "." + object.Name()
}

// spell differs from [types.TypeString] in that it looks through aliases, and
// leaves out the names of parameters.
func (n namer) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	case *types.Named:
		return n.named(t)
	case *types.Pointer:
		return "*" + n.spell(t.Elem())
	case *types.Slice:
		return "[]" + n.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), n.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", n.spell(t.Key()), n.spell(t.Elem()))
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + n.spell(t.Elem())
	case *types.Signature:
		return n.signature(t)
	default:
		return t.String()
	}
}

func (n namer) named(t *types.Named) string {
	name, isAliased := n[t.Obj()]
	if !isAliased {
		name = qualified(t.Obj())
	}
	var arguments []string
	for argument := range t.TypeArgs().Types() {
		arguments = append(arguments, n.spell(argument))
	}
	return name + bracketed(arguments)
}

func (n namer) signature(s *types.Signature) string {
	parameters := n.tuple(s.Params())
	if s.Variadic() {
		last := len(parameters) - 1
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	text := fmt.Sprintf("func%s(%s)", n.typeParameters(s.TypeParams()), strings.Join(parameters, ", "))
	results := n.tuple(s.Results())
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return fmt.Sprintf("%s (%s)", text, strings.Join(results, ", "))
}

func (n namer) tuple(t *types.Tuple) (spelled []string) {
	for v := range t.Variables() {
		spelled = append(spelled, n.spell(v.Type()))
	}
	return spelled
}

func (n namer) typeParameters(list *types.TypeParamList) string {
	var spelled []string
	for parameter := range list.TypeParams() {
		spelled = append(spelled, parameter.Obj().Name()+" "+n.spell(parameter.Constraint()))
	}
	return bracketed(spelled)
}

func bracketed(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return "[" + strings.Join(list, ", ") + "]"
}
