// Package storetest has the test suite that every kind of storage must pass, and stores with which to test shared state.
// Only tests import it.
package storetest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Memory is a private, versioned ObjectStore. As in S3, equal bodies have equal ETags. The zero Memory is empty.
type Memory struct {
	mu      sync.Mutex
	objects map[string][]version
}

type version struct {
	body    []byte
	written time.Time
}

// current needs the mutex.
func (m *Memory) current(key string) (state.ObjectInfo, []byte) {
	versions := m.objects[key]
	if len(versions) == 0 {
		return state.ObjectInfo{}, nil
	}
	v := versions[len(versions)-1]
	age := time.Now().Truncate(time.Second).Sub(v.written.Truncate(time.Second))
	return state.ObjectInfo{Key: key, ETag: fmt.Sprintf("%x", sha256.Sum256(v.body)), Age: age}, slices.Clone(v.body)
}

func (m *Memory) Get(_ context.Context, key string) (state.ObjectInfo, []byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	info, body := m.current(key)
	if info.ETag == "" {
		return info, nil, state.ErrNoObject
	}
	return info, body, nil
}

func (m *Memory) Put(_ context.Context, key string, body []byte, etag string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if info, _ := m.current(key); info.ETag != etag {
		return "", state.ErrObjectChanged
	}
	if m.objects == nil {
		m.objects = map[string][]version{}
	}
	m.objects[key] = append(m.objects[key], version{slices.Clone(body), time.Now()})
	info, _ := m.current(key)
	return info.ETag, nil
}

func (m *Memory) List(_ context.Context, prefix string) (infos []state.ObjectInfo, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		if strings.HasPrefix(key, prefix) {
			info, _ := m.current(key)
			infos = append(infos, info)
		}
	}
	return infos, nil
}

func (m *Memory) Purge(_ context.Context, key string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.objects, func(each string, _ []version) bool {
		return each == key || strings.HasSuffix(key, "/") && strings.HasPrefix(each, key)
	})
	return nil
}

func (*Memory) CheckPrivate(context.Context) error { return nil }

func (*Memory) Init(context.Context, func(string)) error { return nil }

// Mentions lists the keys of which any version contains the text.
func (m *Memory) Mentions(text string) (keys []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		if slices.ContainsFunc(m.objects[key], func(v version) bool { return strings.Contains(string(v.body), text) }) {
			keys = append(keys, key)
		}
	}
	return keys
}
