package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkDestroyTen compares the destroy of ten HCP clusters, each with its own roles, with that of one. An uninstall takes
// about 11 s at the sandbox's default speed.
func BenchmarkDestroyTen(b *testing.B) {
	var took [2]time.Duration
	for b.Loop() {
		for i, count := range []int{1, 10} {
			sh := newShell(b)
			var names []string
			for n := range count {
				names = append(names, fmt.Sprint("c", n))
				sh.write("specs/"+names[n]+".yaml", fmt.Appendf(nil, "{apiVersion: shiftwiz/v1, kind: Cluster, name: %s, "+
					"product: rosa-hcp, region: us-east-2, "+
					"network: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001]}}", names[n]))
			}
			sh.run(exitDone, "apply -f specs --sandbox --yes")
			began := time.Now()
			sh.with("SHIFTWIZ_SANDBOX_SPEED=").run(exitDone, "destroy --yes "+strings.Join(names, " "))
			took[i] += time.Since(began)
			if left := sh.run(exitDone, "sandbox inventory"); strings.Contains(left, "shiftwiz-run") {
				b.Fatalf("the destroy left:\n%s", left)
			}
		}
	}
	b.ReportMetric(took[0].Seconds()/float64(b.N), "one-s")
	b.ReportMetric(took[1].Seconds()/float64(b.N), "ten-s")
	b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "ratio")
}
