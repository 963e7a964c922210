package runner

import "cmp"

func (item Item) merged() Item {
	item.Key = cmp.Or(item.Write.Key, item.Key)
	item.Again = item.Again || item.Write.Again
	item.Rehearse = item.Rehearse || item.Write.Rehearse
	if item.Write.Declared != nil {
		item.Declared = item.Write.Declared
	}
	return item
}
