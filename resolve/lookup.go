package resolve

import (
	"errors"
	"fmt"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// An Answer is what an object says about one address. The fields are as in a [Frame].
type Answer struct {
	Locations       []parse.Location
	SymbolOffset    parse.Size
	HasSymbolOffset bool
	Problem         Problem
	// Details has one for each location, if [Options] ask for them.
	Details []Detail
}

// A Detail says more about a location. Each part is zero where the debug info lacks it.
type Detail struct {
	// Name is the function's in the source, with no scope. Plain is set if the object has no mangled name for it.
	Name  string
	Plain bool
	// Path is the location's file, with any "." and ".." that the compiler wrote. It and
	// Column can be known where the line is not. Folder is where the compiler ran.
	Path, Folder          string
	Column, Discriminator int
	// Start is where the function, or this part of it, begins.
	Start    ELFAddress
	HasStart bool
	// DeclPath and DeclLine are where it is declared.
	DeclPath string
	DeclLine int
}

// Lookup returns an answer for each link-time address in the object at path, in
// one pass. An address is looked up as it stands: for the line of a call, give
// one less than its return address. Debug files are found as they are for a log.
//
// It fails only if the file cannot be opened as one object. The object stays open,
// so that later calls are quick.
func (r *Resolver) Lookup(path string, addresses []ELFAddress, style Style) ([]Answer, error) {
	o, err := r.Open(Target{Path: path}, style)
	if err != nil {
		return nil, err
	}
	return o.Lookup(addresses), nil
}

// A Target names an object, by its path or else by its build ID.
type Target struct {
	Path, BuildID string
	// Machine picks a slice of a fat file, by Apple's name for it.
	Machine string
}

// An Object answers questions about one file. It is valid until the resolver is used otherwise.
type Object struct {
	resolver *Resolver
	in       *answers
}

// ErrNoSuchID is returned for a build ID that no file was found for.
var ErrNoSuchID = errors.New("no file with this build ID was found")

// Open returns an object, which spells names in the given style. It is quick for a
// file that was opened before, and notices if that has changed.
func (r *Resolver) Open(target Target, style Style) (*Object, error) {
	if r.log != nil {
		r.log.lookUp() // refreshing can close the objects that its frames were placed in
	}
	r.refresh(style)
	file, err := r.fileOf(target)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Path+target.BuildID, err)
	}
	return &Object{r, r.answersOf(r.objects.Of(file))}, nil
}

func (r *Resolver) fileOf(target Target) (*image.File, error) {
	if target.Path == "" && target.BuildID != "" {
		search := r.finder.Search(locate.Name{BuildID: target.BuildID})
		for i := 0; search.Tier(i) != nil; i++ {
			if file := search.Tier(i)[0].File; file.HasID(target.BuildID) {
				return file, nil
			}
		}
		return nil, ErrNoSuchID
	}
	path := target.Path
	if inside := container.InBundle(path); len(inside) == 1 {
		path = inside[0]
	}
	file, err := r.finder.Open(container.File(path))
	if err != nil || len(file.Slices) == 1 {
		return file, err
	}
	if i := slices.IndexFunc(file.Slices, func(slice *image.File) bool { return slice.MachineName == target.Machine }); i >= 0 {
		return file.Slices[i], nil
	}
	return nil, errors.New("a fat file, whose slices have different code at one address; take one out with lipo -thin")
}

// Lookup is [Resolver.Lookup] for this object.
func (o *Object) Lookup(addresses []ELFAddress) []Answer {
	o.resolver.rememberAnswers(false)
	var p pass
	frames, placed := p.extend(len(addresses))
	for i, a := range addresses {
		frames[i].ELFAddress = a
		if o.in.Text.Contains(source.Address(a)) {
			o.in.ask(&frames[i], &placed[i])
		} else {
			frames[i].Problem = OutsideCode
		}
	}
	o.resolver.answer(&p)

	found := make([]Answer, len(frames))
	for i, f := range frames {
		found[i] = Answer{Locations: f.Locations, SymbolOffset: f.SymbolOffset, HasSymbolOffset: f.HasSymbolOffset, Problem: f.Problem}
		if o.in.detailed && len(f.Locations) > 0 {
			found[i].Details = detailsOf(o.in.queryAt(source.Address(f.ELFAddress)))
		}
	}
	return found
}

func detailsOf(q *source.Query) []Detail {
	details := make([]Detail, len(q.Chain))
	if q.Details != nil && len(q.Details.Calls) == len(details) {
		for i, call := range q.Details.Calls {
			details[i] = Detail{
				Name: call.Name, Plain: call.Plain, Path: call.Path, Folder: q.Details.Folder,
				Column: call.Column, Discriminator: call.Discriminator,
				Start: ELFAddress(call.Start), HasStart: call.HasStart, DeclPath: call.DeclPath, DeclLine: call.DeclLine,
			}
		}
	}
	outermost := &details[len(details)-1]
	if q.HasSymbol {
		outermost.Start, outermost.HasStart, outermost.Plain = ELFAddress(q.SymbolStart), true, q.Plain
	}
	return details
}

// A Symbol is a variable or a function in an object's symbol table.
type Symbol struct {
	Name  string
	Start ELFAddress
	// Size is zero for a mere label.
	Size uint64
}

// SymbolAt returns the variable, or else the function, that holds an address.
func (o *Object) SymbolAt(a ELFAddress) (symbol Symbol, found bool) {
	_ = mapped.Guard(func() error { // a file that is cut short has no symbols
		name, extent, has := o.in.Variables().At(source.Address(a))
		if !has && o.in.Text.Contains(source.Address(a)) {
			name, extent, has = o.in.Symbols().At(source.Address(a))
		}
		symbol, found = Symbol{o.resolver.speller.spell(name), ELFAddress(extent.Start), uint64(extent.End - extent.Start)}, has
		return nil
	})
	return symbol, found
}

// Declaration returns the file and line of the variable that starts at an address, if they are known.
func (o *Object) Declaration(start ELFAddress) (at parse.Location) {
	_ = mapped.Guard(func() error { // likewise
		at.File, at.Line = o.in.Declaration(source.Address(start))
		return nil
	})
	return at
}

// AddressesOf returns where the functions, or else the variables, of a name start. A function's may be demangled.
func (o *Object) AddressesOf(name string) (starts []ELFAddress) {
	_ = mapped.Guard(func() error { // likewise
		found := o.in.Symbols().NamedInLog(name)
		if len(found) == 0 {
			found = o.in.Variables().Named(name)
		}
		for _, r := range found {
			starts = append(starts, ELFAddress(r.Start))
		}
		return nil
	})
	return starts
}

// Section returns the addresses of a section of an ELF file.
func (o *Object) Section(name string) (start, end ELFAddress, found bool) {
	extent, found := o.in.SectionRange(name)
	return ELFAddress(extent.Start), ELFAddress(extent.End), found
}

// Base returns the link-time address of the start of the image.
func (o *Object) Base() ELFAddress {
	base, _ := address.FromOffset(&o.in.Description, parse.BaseRelative, 0)
	return ELFAddress(base)
}

// Is32Bit reports whether the object's addresses have four bytes.
func (o *Object) Is32Bit() bool { return o.in.Is32Bit }
