package flows

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// ReadCertificates gives a file's PEM certificates in one spelling, whatever its line ends, indents and comments.
func ReadCertificates(path spec.Path) (string, error) {
	text, err := readText(string(path))
	if err != nil {
		return "", err
	}
	var tidy, certificates strings.Builder
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\ufeff' }) {
		// Files that were joined may lack the line end between them.
		tidy.WriteString(strings.Replace(strings.TrimSpace(line), "----------", "-----\n-----", 1) + "\n")
	}
	count := 0
	for block, rest := pem.Decode([]byte(tidy.String())); block != nil; block, rest = pem.Decode(rest) {
		if count++; block.Type != "CERTIFICATE" {
			return "", fmt.Errorf("%s holds a %s, which must not be sent", path, strings.ToLower(block.Type))
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return "", fmt.Errorf("certificate %d of %s: %w", count, path, err)
		}
		certificates.Write(pem.EncodeToMemory(block))
	}
	switch {
	case count < strings.Count(text, "-----BEGIN"):
		return "", fmt.Errorf("%s has a PEM block that is cut or damaged", path)
	case count == 0:
		return "", fmt.Errorf("%s holds no PEM certificate", path)
	default:
		return certificates.String(), nil
	}
}
