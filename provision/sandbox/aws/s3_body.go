package aws

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"net/http"
	"strconv"
	"strings"
)

var checksums = map[string]func() hash.Hash{
	"Content-Md5":              md5.New,
	"X-Amz-Checksum-Crc32":     func() hash.Hash { return crc32.NewIEEE() },
	"X-Amz-Checksum-Crc32c":    func() hash.Hash { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) },
	"X-Amz-Checksum-Crc64nvme": func() hash.Hash { return crc64.New(crc64.MakeTable(0x9a6c9329ac4bc9b5)) },
	"X-Amz-Checksum-Sha1":      sha1.New,
	"X-Amz-Checksum-Sha256":    sha256.New,
}

func checksum(header string, body []byte) string {
	h := checksums[header]()
	h.Write(body)
	return base64.StdEncoding.EncodeToString(h.Sum(nil))
}

// unwrapBody undoes aws-chunked framing, and checks the body against the
// checksums in the headers and trailers.
func (c *call) unwrapBody() error {
	claims := c.http.Header.Clone()
	if strings.Contains(claims.Get("Content-Encoding"), "aws-chunked") ||
		strings.HasPrefix(claims.Get("X-Amz-Content-Sha256"), "STREAMING-") {
		body, ok := unchunk(c.body, claims)
		if !ok {
			return invalid("IncompleteBody", "The request body terminated unexpectedly")
		}
		c.body = body
	}
	for header := range checksums {
		if claim := claims.Get(header); claim != "" && claim != checksum(header, c.body) {
			return invalid("BadDigest", "The %s you specified did not match the calculated checksum.", header)
		}
	}
	return nil
}

// requireChecksum is for the operations that S3 refuses without one.
func (c *call) requireChecksum() error {
	for header := range checksums {
		if c.http.Header.Get(header) != "" || strings.EqualFold(c.http.Header.Get("X-Amz-Trailer"), header) {
			return nil
		}
	}
	return invalid("InvalidRequest", "Missing required header for this request: Content-MD5")
}

// unchunk joins the chunks, and adds the trailers to header.
func unchunk(framed []byte, header http.Header) ([]byte, bool) {
	var body []byte
	for {
		line, rest, found := bytes.Cut(framed, []byte("\r\n"))
		digits, _, _ := strings.Cut(string(line), ";")
		size, err := strconv.ParseUint(digits, 16, 31)
		if !found || err != nil || int(size) > len(rest) {
			return nil, false
		}
		if size == 0 {
			for trailer := range strings.Lines(string(rest)) {
				if name, value, ok := strings.Cut(trailer, ":"); ok {
					header.Set(name, strings.TrimSpace(value))
				}
			}
			return body, true
		}
		body = append(body, rest[:size]...)
		framed = bytes.TrimPrefix(rest[size:], []byte("\r\n"))
	}
}
