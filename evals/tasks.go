package evals

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/internal/boundedfile"
	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/runner"
)

// ArenaTasks is how many tasks Windows Agent Arena has.
const ArenaTasks = 154

// maxFile is a hundred times the largest task.
const maxFile = 1 << 20

// plainName keeps a domain or an id from naming a file elsewhere.
var plainName = pattern.Lazy(`^\w[\w.-]{0,127}$`)

// LoadTasks reads an index such as test_all.json, which maps each domain to its tasks' ids, and each
// task from examples/DOMAIN/ID.json beside it.
func LoadTasks(index string) ([]agent.Task, error) {
	index, err := filepath.Abs(index)
	if err != nil {
		return nil, err
	}
	domains, err := readJSON[map[string][]string](index, "a map from each domain to a list of task ids")
	if err != nil {
		return nil, err
	}
	var tasks []agent.Task
	seen := map[string]bool{}
	for _, domain := range slices.Sorted(maps.Keys(domains)) {
		for _, id := range domains[domain] {
			if !plainName().MatchString(domain) || !plainName().MatchString(id) || seen[id] {
				return nil, fmt.Errorf("%s: the task %q in %q is listed twice, or is not a plain name",
					index, id, domain)
			}
			file := filepath.Join(filepath.Dir(index), "examples", domain, id+".json")
			task, err := readJSON[struct{ Instruction string }](file, "a task")
			if err == nil && task.Instruction == "" {
				err = fmt.Errorf("%s has no instruction", file)
			}
			if err != nil {
				return nil, err
			}
			tasks = append(tasks, agent.Task{ID: id, Domain: domain, Instruction: task.Instruction, File: file})
			seen[id] = true
		}
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s lists no task", index)
	}
	return tasks, nil
}

func readJSON[T any](path, what string) (v T, err error) {
	data, err := boundedfile.Read(path, maxFile)
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &v); err != nil {
		return v, fmt.Errorf("%s is not %s: %w", path, what, err)
	}
	return v, nil
}

// Demo is a task's one demonstration, compiled, and the values to replay it with.
type Demo struct {
	Bundle *bundles.Bundle
	Params map[string]string
}

// LoadDemos reads, for each task that has one, the bundle DIR/ID and its values from DIR/ID.json.
func LoadDemos(dir string, tasks []agent.Task) (map[string]Demo, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	demos := map[string]Demo{}
	for _, task := range tasks {
		path := filepath.Join(dir, task.ID)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		bundle, err := bundles.Load(path)
		if err != nil {
			return nil, err
		}
		params, err := readJSON[map[string]string](path+".json", "a map from each parameter to its value as text")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if _, err := runner.Bind(&bundle.Flow, params); err != nil {
			return nil, fmt.Errorf("the values of task %s, in %s.json: %w", task.ID, path, err)
		}
		demos[task.ID] = Demo{bundle, params}
	}
	return demos, nil
}
