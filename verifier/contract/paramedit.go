package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/walk"
	"github.com/reprise/reprise/verifier/source"
)

// ParamEdit changes one parameter of a contract. It has one of its optional fields.
type ParamEdit struct {
	Name string
	// Renamed is the parameter's new name.
	Renamed string
	// Fixed is the constant that takes the parameter's place.
	Fixed *source.Value
	// Was is the constant whose place a new parameter takes. If no single cell holds it, the parameter is unmapped.
	Was *source.Value
	// Gone says that nothing enters the parameter any more.
	Gone bool
}

func (p ParamEdit) apply(c *Contract) error {
	switch {
	case p.Fixed != nil:
		return p.fix(c)
	case p.Gone && slices.Contains(c.Params(), p.Name):
		return fmt.Errorf("the contract checks %s, which no step would enter", p.Name)
	case p.Gone:
		p.forget(c)
	case p.Was != nil:
		p.introduce(c)
	default:
		p.rename(c)
	}
	return nil
}

func (p ParamEdit) rename(c *Contract) {
	marks := strings.NewReplacer("{"+p.Name+"}", "{"+p.Renamed+"}", "%("+p.Name+")s", "%("+p.Renamed+")s")
	rename := func(name *string) {
		if *name == p.Name {
			*name = p.Renamed
		}
	}
	walk.Each(c, func(x *Expr) { rename(&x.Param) })
	walk.Each(c, func(e *Edit) { rename(&e.Waive) })
	walk.Each(c, func(e *Effect) {
		rename(&e.Each)
		e.Query = marks.Replace(e.Query)
	})
	walk.Each(c, func(q *Question) { q.Text = marks.Replace(q.Text) })
	walk.Each(c, func(a *Answer) { a.Text = marks.Replace(a.Text) })
	walk.Each(&c.Unmapped, rename)
	walk.Each(&c.Waived, rename)
	walk.Each(&c.Agreed, func(key *string) {
		if *key == waivedKey(p.Name) {
			*key = waivedKey(p.Renamed)
		}
	})
}

func (p ParamEdit) forget(c *Contract) {
	isParam := func(name string) bool { return name == p.Name }
	c.Unmapped = orNil(slices.DeleteFunc(c.Unmapped, isParam))
	c.Waived = orNil(slices.DeleteFunc(c.Waived, isParam))
}

func (p ParamEdit) fix(c *Contract) error {
	p.forget(c)
	walk.Each(c, func(x *Expr) {
		if stored := x.Stored(*p.Fixed); x.Param == p.Name && len(stored) > 0 && x.PlusDays == nil {
			*x = Constant(stored[0])
		}
	})
	coded := c.codedColumns()
	c.Codes = orNil(slices.DeleteFunc(c.Codes, func(coding Coding) bool { return coded[coding.Column].IsZero() }))
	if slices.Contains(c.Params(), p.Name) {
		return fmt.Errorf(
			"the contract cannot tell what is stored when %s is %s; record the task again",
			p.Name,
			p.Fixed,
		)
	}
	return nil
}

func (p ParamEdit) introduce(c *Contract) {
	holds := func(x *Expr) bool { return x.Const != nil && x.Const.Holds(*p.Was) }
	found := 0
	walk.Each(&c.Effects, func(x *Expr) {
		if holds(x) {
			found++
		}
	})
	if found != 1 {
		c.Unmapped = append(c.Unmapped, p.Name)
		return
	}
	walk.Each(&c.Effects, func(x *Expr) {
		if holds(x) {
			*x = Expr{Param: p.Name}
		}
	})
}

// orNil gives nil for an empty list, which a file then leaves out.
func orNil[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}
