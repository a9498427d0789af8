// Package objects keeps the objects of the storage services in files beside the sandbox's document, so that their number and size
// do not slow other requests. Each version is one file that never changes, and there is no index, so a process may be killed
// at any time, and a copy of the directory is complete. It imports no project package.
//
// The caller must hold the store's lock. A write takes effect at once, so a simulator makes all its checks first.
package objects

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/natefinch/atomic"
)

// Root is the directory that has all buckets.
type Root string

// Bucket is the objects of one bucket or container. Meta is what a service stores with each version, such as its ETag.
type Bucket[Meta any] struct{ dir string }

// In returns the bucket that the names identify, such as a service, an account and a container. It touches no file.
func In[Meta any](root Root, names ...string) Bucket[Meta] {
	return Bucket[Meta]{filepath.Join(string(root), digest(strings.Join(names, "/")))}
}

// Version is one version of an object, without its body.
type Version[Meta any] struct {
	Key, ID  string
	Modified time.Time
	Size     int
	Meta     Meta
	file     string
}

// digest makes any text safe as a file name.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

func (b Bucket[Meta]) dirOf(key string) string { return filepath.Join(b.dir, digest(key)) }

// A version's file is named by its position and the digest of its ID. It has a line of JSON, and then the compressed body.
const (
	positionDigits = 10
	fileSuffix     = ".version"
)

func readDir(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// filesIn lists an object's versions, newest first. It skips the temporary files of killed writers.
func filesIn(dir string) (files []string, err error) {
	entries, err := readDir(dir)
	for _, entry := range slices.Backward(entries) {
		if strings.HasSuffix(entry.Name(), fileSuffix) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files, err
}

func nameEnd(id string) string { return "-" + digest(id) + fileSuffix }

// Add makes a version the latest of its key, and sets its size. It replaces an earlier version that has the same ID.
func (b Bucket[Meta]) Add(v Version[Meta], body []byte) error {
	dir := b.dirOf(v.Key)
	earlier, err := filesIn(dir)
	position := 0
	if len(earlier) > 0 {
		position, err = strconv.Atoi(filepath.Base(earlier[0])[:positionDigits])
	}
	if err != nil {
		return err
	}
	v.Size = len(body)
	var content bytes.Buffer
	if err := errors.Join(json.NewEncoder(&content).Encode(v), compress(&content, body), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if err := atomic.WriteFile(filepath.Join(dir, fmt.Sprintf("%0*d%s", positionDigits, position+1, nameEnd(v.ID))), &content); err != nil {
		return err
	}
	_, err = remove(earlier, []string{v.ID})
	return err
}

// compress keeps the hundreds of versions of a journal small enough to copy.
func compress(out io.Writer, body []byte) error {
	writer, err := flate.NewWriter(out, flate.BestSpeed)
	if err != nil {
		return err
	}
	_, err = writer.Write(body)
	return errors.Join(err, writer.Close())
}

func remove(files, ids []string) (left int, err error) {
	doomed := map[string]bool{}
	for _, id := range ids {
		doomed[nameEnd(id)] = true
	}
	// The oldest go first, so that a kill never makes an old version the latest by accident.
	for _, file := range slices.Backward(files) {
		if !doomed[filepath.Base(file)[positionDigits:]] {
			left++
		} else if err := os.Remove(file); err != nil {
			return 0, err
		}
	}
	return left, nil
}

// Remove deletes those versions of a key that have the IDs.
func (b Bucket[Meta]) Remove(key string, ids ...string) error {
	files, err := filesIn(b.dirOf(key))
	if err != nil {
		return err
	}
	if left, err := remove(files, ids); left > 0 || err != nil {
		return err
	}
	return os.RemoveAll(b.dirOf(key))
}

// Clear deletes every object.
func (b Bucket[Meta]) Clear() error { return os.RemoveAll(b.dir) }

func readVersion[Meta any](path string) (v Version[Meta], err error) {
	file, err := os.Open(path)
	if err != nil {
		return v, err
	}
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if err := errors.Join(cmp.Or(err, json.Unmarshal(line, &v)), file.Close()); err != nil {
		return v, fmt.Errorf("%s is damaged: %w", path, err)
	}
	v.file = path
	return v, nil
}

// Body reads the content of a version that a Bucket returned.
func (v Version[Meta]) Body() ([]byte, error) {
	content, err := os.ReadFile(v.file)
	if err != nil {
		return nil, err
	}
	_, compressed, _ := bytes.Cut(content, []byte("\n"))
	return io.ReadAll(flate.NewReader(bytes.NewReader(compressed)))
}

func latestIn[Meta any](dir string) (v Version[Meta], found bool, err error) {
	files, err := filesIn(dir)
	if len(files) == 0 {
		return v, false, err
	}
	v, err = readVersion[Meta](files[0])
	return v, err == nil, err
}

// Latest returns the newest version of a key, if it has any.
func (b Bucket[Meta]) Latest(key string) (v Version[Meta], found bool, err error) {
	return latestIn[Meta](b.dirOf(key))
}

// Versions returns all versions of a key, newest first.
func (b Bucket[Meta]) Versions(key string) ([]Version[Meta], error) {
	files, err := filesIn(b.dirOf(key))
	versions := make([]Version[Meta], len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		versions[i], err = readVersion[Meta](files[i])
	}
	return versions, err
}

// List returns the newest version of each key that starts with the prefix, sorted by key.
func (b Bucket[Meta]) List(prefix string) ([]Version[Meta], error) {
	entries, err := readDir(b.dir)
	var all []Version[Meta]
	for _, entry := range entries {
		v, found, err := latestIn[Meta](filepath.Join(b.dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if found && strings.HasPrefix(v.Key, prefix) {
			all = append(all, v)
		}
	}
	slices.SortFunc(all, func(a, b Version[Meta]) int { return cmp.Compare(a.Key, b.Key) })
	return all, err
}
