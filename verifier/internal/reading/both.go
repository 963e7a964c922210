package reading

import "cmp"

// Both asks two snapshots at once. A failure of one does not interrupt the
// other, since that could cost it its connection.
func Both[T any](first, second func() (T, error)) (a, b T, err error) {
	done := make(chan error)
	go func() {
		var err error
		a, err = first()
		done <- err
	}()
	b, err = second()
	err = cmp.Or(<-done, err)
	return a, b, err
}
