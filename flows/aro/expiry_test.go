package aro_test

import "testing"

func TestAnExpiryCountsFromTheCreation(t *testing.T) {
	t.Parallel()
	newWorld(t).LivesAndExpires(cluster("lab", "tags: {team: a}"))
}
