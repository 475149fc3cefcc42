package place

import (
	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/infer"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/source"
)

// A target is an object that frames can be placed in.
type target struct {
	*object.Object
	system bool
	index  *infer.Index // built when its load address is first inferred
	kernel kernelFacts
}

func (t *target) holds(a source.Address) bool { return address.InCode(&t.Layout, a) }

// Objects are the open objects, which all logs share.
type Objects struct {
	finder  *locate.Finder
	targets map[*image.File]*target

	// These last for one pass.
	searches  map[locate.Name]*locate.Search
	offsetsIn map[offsetQuestion]*parse.Mapping
	given     []*target
}

// NewObjects returns the objects that finder can find. Call Refresh before using them.
func NewObjects(finder *locate.Finder) *Objects {
	return &Objects{finder: finder, targets: map[*image.File]*target{}}
}

// Refresh catches up with the file system before a pass. It reports whether that
// closed every object, as it does if memory is crowded.
func (o *Objects) Refresh(crowded bool) (closed bool) {
	closed = o.finder.Refresh(crowded)
	if closed {
		clear(o.targets)
	}
	o.searches = map[locate.Name]*locate.Search{}
	o.offsetsIn = map[offsetQuestion]*parse.Mapping{}
	o.given = nil
	for _, file := range o.finder.Given() {
		o.given = append(o.given, o.target(file))
	}
	return closed
}

// Of returns the object in a file that the finder opened.
func (o *Objects) Of(file *image.File) *object.Object { return o.target(file).Object }

func (o *Objects) target(file *image.File) *target {
	t := o.targets[file]
	if t == nil {
		t = &target{Object: object.New(file, o.finder), system: locate.IsSystem(file.Path)}
		o.targets[file] = t
	}
	return t
}

// isClosed reports whether a Refresh has closed t since it was handed out.
func (o *Objects) isClosed(t *target) bool { return o.targets[t.File] != t }

func (o *Objects) search(name locate.Name) *locate.Search {
	s := o.searches[name]
	if s == nil {
		s = o.finder.Search(name)
		o.searches[name] = s
	}
	return s
}
