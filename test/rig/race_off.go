//go:build !race

package rig

import "testing"

const raced = false

func watchRaces(testing.TB) {}
