package spec

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

const longestLifetimeDays = 3650

var (
	lifetimeFormat = newFormat(`^(\d+(\.\d+)?[dhms])+$`, "a duration",
		"use a number with the unit d, h, m (minutes) or s, such as 72h, 3d or 1d12h, or remove the key for no expiry")
	lifetimeTerm = regexp.MustCompile(`([\d.]+)([dhms])`)
	unitSeconds  = map[string]float64{"d": 24 * 60 * 60, "h": 60 * 60, "m": 60, "s": 1}
)

// lifetimeSeconds adds up a duration's terms. A time.Duration would overflow on an absurd value.
func lifetimeSeconds(text string) (seconds float64) {
	for _, term := range lifetimeTerm.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.ParseFloat(term[1], 64) // A number that is out of range is infinite.
		seconds += number * unitSeconds[term[2]]
	}
	return seconds
}

func checkLifetime(ps *Problems, _ Spec, path, text string) {
	switch seconds := lifetimeSeconds(text); {
	case !lifetimeFormat.matches(text):
		ps.require(path, text, lifetimeFormat)
	case seconds < 1:
		ps.Add(path, fmt.Sprintf("%q would expire at once", text), "use a duration such as 72h, or remove the key for no expiry")
	case seconds > longestLifetimeDays*unitSeconds["d"]:
		ps.Add(path, fmt.Sprintf("%q is more than ten years", text),
			fmt.Sprintf("use at most %dd, or remove the key for no expiry", longestLifetimeDays))
	}
}

// Lifetime is the expiresAfter of a valid spec, in whole seconds. It is 0 if the key is omitted.
func (s Spec) Lifetime() time.Duration {
	return time.Duration(lifetimeSeconds(s.ExpiresAfter) * float64(time.Second)).Round(time.Second)
}
