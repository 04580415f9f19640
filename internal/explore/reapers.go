package explore

import (
	"slices"

	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
)

// A goroutine that evicts has nothing to do until its tables are full, which
// may take more set-up than the search applies. An instance in an unknown state
// has full tables, so it gets such goroutines too, and its entries their methods.

// maxMembers bounds the entries whose methods become operations.
const maxMembers = 2

// Reaper reports whether op stands for a goroutine of an instance that no
// constructor made. Nothing waits for it there, so only its decisions count.
func (op *Op) Reaper() bool { return op.reaper }

// Member reports whether op is a method of something that the subject merely
// comes across. Others may not be able to reach it.
func (op *Op) Member() bool { return op.member }

// loops returns the methods of the world's type that its goroutines run.
func (w *World) loops() []*model.Func {
	var list []*model.Func
	add := func(fn *model.Func) {
		if fn == nil || fn.Recv != w.Type.Name || !fn.Effects.Has(model.Syncs) {
			return
		}
		if m := w.Type.Method(fn.Base); m != nil && m.Entry == model.Internal {
			list = append(list, fn)
		}
	}
	for _, op := range w.ops {
		if op.background && op.Func.Base == "" {
			for in := range op.Func.Instrs {
				add(in.Func)
			}
		} else if op.background {
			add(op.Func)
		}
	}
	return list
}

func (w *World) addLoops(loops []*model.Func) {
	for i, fn := range loops {
		if !slices.Contains(loops[:i], fn) {
			w.ops = append(w.ops, &Op{Op: interp.Op{Func: fn, Target: w.objects[0].value}, id: model.Hash(fn.Name), reaper: true})
		}
	}
}

// addMembers makes operations of the methods of the entries, or the
// arguments, that an operation judges, and runs them.
func (w *World) addMembers() {
	known := len(w.ops)
	for _, t := range w.Trials {
		for i := 0; i < len(t.Events) && len(w.objects) <= maxMembers; i++ {
			e := &t.Events[i]
			if e.Kind != interp.Read || e.Site.Depth() > 2 || e.Held == nil && !e.Is(interp.Atomic) {
				continue
			}
			for c := e.Cell; c != nil; c = c.Parent {
				if member := w.types[c.TypeName()]; member != nil && (c.IsEntry() || w.Type == nil && c.IsLazy() && c.Parent == nil && c.Field == nil) {
					w.addObject(c.Handle(), member)
				}
			}
		}
	}
	for _, op := range w.ops[known:] {
		if op.member = true; !op.Func.Effects.Has(model.Writes) || w.exhausted() || w.isTwin(op) {
			continue
		}
		w.Trials = append(w.Trials, w.trialsOf(op, nil, maxLaterRuns)...)
	}
	if len(w.ops) > known {
		w.index()
	}
}
