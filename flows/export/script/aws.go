package script

import (
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/state"
)

var awsCloud = cloud{
	needs:   func(t state.Target) string { return "the AWS CLI, signed in to the account " + t.AWSAccount },
	begin:   func(s *script, t state.Target) { s.call("use_account", t.AWSAccount, t.Region) },
	writers: slices.Concat(iamWriters, ec2Writers),
	prepare: withEC2Placeholders,
}

// awsTags is a JSON list with a tag on each line. The CLI's shorthand would split a value at its commas.
func awsTags(tags map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		lines = append(lines, "\n\t"+jsonOf(struct{ Key, Value string }{key, tags[key]}))
	}
	return "[" + strings.Join(lines, ",") + "]"
}
