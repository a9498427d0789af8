package script

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// library has the shell functions. A blank line separates two functions, so a function contains none.
// All clouds share one set of names.
//
//go:embed *.sh
var library embed.FS

var (
	definition = regexp.MustCompile(`(?m)^(\w+)\(\) \{`)
	comment    = regexp.MustCompile(`(?m)^\s*#.*$`)
	// commandWord matches the first word of a command.
	commandWord = regexp.MustCompile(`(?m)(?:^|[;|&({])\s*(?:(?:if|elif|then|else|do|while|until|!)\s+)*(\w+)`)
)

// functionsFor returns the definitions of the functions, and of those that they call, so that a reviewer reads no others.
func functionsFor(called []string) string {
	var names []string
	definitions := map[string]string{}
	// Neither a constant pattern nor an embedded file can fail.
	files, _ := fs.Glob(library, "*.sh")
	for _, file := range files {
		text, _ := library.ReadFile(file)
		for block := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n\n") {
			if match := definition.FindStringSubmatch(block); match != nil {
				names, definitions[match[1]] = append(names, match[1]), strings.TrimSpace(block)+"\n"
			}
		}
	}
	needed := map[string]bool{}
	for queue := slices.Clone(called); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !needed[name] {
			needed[name] = true
			for _, match := range commandWord.FindAllStringSubmatch(comment.ReplaceAllString(definitions[name], ""), -1) {
				queue = append(queue, match[1])
			}
		}
	}
	var blocks []string
	for _, name := range names {
		if needed[name] {
			blocks = append(blocks, definitions[name])
		}
	}
	return strings.Join(blocks, "\n")
}
