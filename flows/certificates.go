package flows

import (
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/textfile"
)

// ReadCertificates returns a file's PEM certificates in canonical form, whatever its line endings, indentation and comments.
func ReadCertificates(path spec.Path) (string, error) {
	saved, err := textfile.Read(string(path))
	if err != nil {
		return "", err
	}
	text := string(saved)
	var tidy, certificates strings.Builder
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\ufeff' }) {
		// Files that were joined may lack the line end between them.
		tidy.WriteString(strings.Replace(strings.TrimSpace(line), "----------", "-----\n-----", 1) + "\n")
	}
	count := 0
	for block, rest := pem.Decode([]byte(tidy.String())); block != nil; block, rest = pem.Decode(rest) {
		if count++; block.Type != "CERTIFICATE" {
			return "", fmt.Errorf("%s contains a %s, which must not be sent", path, strings.ToLower(block.Type))
		}
		// Only completeness is checked, because crypto/x509 rejects some old roots that clusters accept.
		if extra, err := asn1.Unmarshal(block.Bytes, &asn1.RawValue{}); err != nil || len(extra) > 0 {
			return "", fmt.Errorf("certificate %d of %s is truncated or damaged", count, path)
		}
		certificates.Write(pem.EncodeToMemory(block))
	}
	switch {
	case count < strings.Count(text, "-----BEGIN"):
		return "", fmt.Errorf("%s has a PEM block that is truncated or damaged", path)
	case count == 0:
		return "", fmt.Errorf("%s contains no PEM certificate", path)
	default:
		return certificates.String(), nil
	}
}
