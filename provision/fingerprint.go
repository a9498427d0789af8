package provision

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Fingerprint finds a secret in a text without storing the secret. It hashes only whole values,
// because hashes of overlapping parts would reveal the secret one character at a time.
type Fingerprint struct {
	// Source is the variable, file or spec key that the secret was read from.
	Source  string   `json:"source"`
	Digests []Digest `json:"digests"`
	// Alphabet lists the character classes in a long secret. They are the only way to recognize a part of that secret.
	Alphabet string `json:"alphabet,omitzero"`
}

// Digest represents one encoding of a secret.
type Digest struct {
	Length int `json:"length"`
	// Sum adds up the bytes, so that a search need not compute a hash at every offset.
	Sum  byte   `json:"sum"`
	Hash string `json:"hash"`
}

// NewFingerprint returns the fingerprint of a secret. Only the same key can find the secret with it.
func NewFingerprint(key, source, secret string) Fingerprint {
	f, logins := Fingerprint{Source: source}, registryLogins(secret)
	for _, whole := range append([]string{secret}, logins...) {
		for _, encoded := range distinct(append(encodings(whole), Printable(whole))) {
			f.Digests = append(f.Digests, Digest{len(encoded), runningSums(encoded)[len(encoded)], keyedHash(key, encoded)})
		}
	}
	if len(logins) == 0 {
		logins = []string{secret}
	}
	var classes []byte
	for _, login := range logins {
		for i := 0; i < len(login) && len(login) > minFragment; i++ {
			classes = append(classes, classOf(login[i]))
		}
	}
	slices.Sort(classes)
	f.Alphabet = string(slices.Compact(classes))
	return f
}

// Same reports whether two fingerprints with one key are of the same secret.
func (f Fingerprint) Same(other Fingerprint) bool { return slices.Equal(f.Digests, other.Digests) }

func keyedHash(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// runningSums contains, at each offset, the sum of the bytes before it.
func runningSums(text string) []byte {
	sums := make([]byte, len(text)+1)
	for i := range len(text) {
		sums[i+1] = sums[i] + text[i]
	}
	return sums
}

// classOf reduces a byte to its class. Punctuation that separates the words of a message is its own class.
func classOf(b byte) byte {
	switch {
	case 'a' <= b && b <= 'z':
		return 'a'
	case 'A' <= b && b <= 'Z':
		return 'A'
	case '0' <= b && b <= '9':
		return '0'
	case strings.IndexByte(" -./:", b) >= 0:
		return b
	default:
		return '*'
	}
}

// find reports each place where the text, whose running sums are given, has the whole secret.
func (f Fingerprint) find(key, text string, sums []byte, found func(from, length int)) {
	for _, d := range f.Digests {
		for i := 0; d.Length > 0 && d.Length <= len(text)-i; i++ {
			if sums[i+d.Length]-sums[i] == d.Sum && keyedHash(key, text[i:i+d.Length]) == d.Hash {
				found(i, d.Length)
			}
		}
	}
}

// findParts reports each span of the text that could be a part of the secret.
func (f Fingerprint) findParts(text string, found func(from, length int)) {
	for from, i := 0, 0; i <= len(text) && f.Alphabet != ""; i++ {
		if i < len(text) && strings.IndexByte(f.Alphabet, classOf(text[i])) >= 0 {
			continue
		}
		if i-from >= minFragment {
			found(from, i-from)
		}
		from = i + 1
	}
}
