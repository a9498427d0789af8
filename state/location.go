package state

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

// Service is the scheme of a Location.
type Service string

// The services that can keep shared state.
const (
	S3        Service = "s3"
	AzureBlob Service = "azblob"
)

// Location is where shared state is kept.
type Location struct {
	Service Service
	// Account is the storage account, on Azure.
	Account string
	// Bucket is the bucket or the container.
	Bucket string
	// Prefix is empty, or ends in a slash.
	Prefix string
}

var (
	bucketPattern    = regexp.MustCompile(`^[a-z0-9][-a-z0-9.]{1,61}[a-z0-9]$`)
	accountPattern   = regexp.MustCompile(`^[a-z0-9]{3,24}$`)
	containerPattern = regexp.MustCompile(`^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$`)
	prefixPattern    = regexp.MustCompile(`^([-\w.=+@]*[-\w=+@]/)*$`)
)

// maxPrefix leaves room for a run's keys within the 1,024 bytes that both services allow.
const maxPrefix = 512

// ParseLocation reads s3://BUCKET/PREFIX or azblob://ACCOUNT/CONTAINER/PREFIX. The prefix may be omitted.
// An error does not quote the URL, which may contain a key or a signature by mistake.
func ParseLocation(url string) (Location, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	l := Location{Service: Service(scheme)}
	if l.Service == AzureBlob {
		l.Account, rest, _ = strings.Cut(rest, "/")
	}
	l.Bucket, rest, _ = strings.Cut(rest, "/")
	if rest != "" {
		l.Prefix = strings.TrimSuffix(rest, "/") + "/"
	}
	var problem string
	switch {
	case l.Service != S3 && l.Service != AzureBlob:
		problem = "it must be s3://BUCKET/PREFIX or azblob://ACCOUNT/CONTAINER/PREFIX"
	case l.Service == S3 && (!bucketPattern.MatchString(l.Bucket) || strings.Contains(l.Bucket, "..")):
		problem = "a bucket's name has 3 to 63 lower-case letters, digits, hyphens and dots"
	case l.Service == AzureBlob && !accountPattern.MatchString(l.Account):
		problem = "a storage account's name has 3 to 24 lower-case letters and digits"
	case l.Service == AzureBlob && (!containerPattern.MatchString(l.Bucket) || strings.Contains(l.Bucket, "--")):
		problem = "a container's name has 3 to 63 lower-case letters, digits and single hyphens"
	case len(l.Prefix) > maxPrefix || !prefixPattern.MatchString(l.Prefix):
		problem = "the prefix has up to 512 letters, digits and -_.=+@, with single slashes between parts that do not end in a dot"
	default:
		return l, nil
	}
	return Location{}, errors.New("the state URL is not valid: " + problem)
}

func (l Location) String() string {
	return string(l.Service) + "://" + path.Join(l.Account, l.Bucket, l.Prefix)
}
