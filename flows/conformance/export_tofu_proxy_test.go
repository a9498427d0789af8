//go:build conformance

package conformance

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

func (m moto) reverseProxy() *httputil.ReverseProxy {
	target, err := url.Parse(m.url)
	must(m.t, err)
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: loopback(m.t)}
}

// withZonalNATs returns the address of a proxy that adds the NAT gateway fields that EC2 returns and moto omits. Without the
// mode, the provider reads neither the gateway's subnet nor its address. moto also has no default for the type.
func (m moto) withZonalNATs() string {
	const mode = "<availabilityMode>zonal</availabilityMode>"
	fix := strings.NewReplacer("<connectivityType>None<", mode+"<connectivityType>public<", "<connectivityType>", mode+"<connectivityType>")
	proxy := m.reverseProxy()
	proxy.ModifyResponse = func(r *http.Response) error {
		text, err := io.ReadAll(r.Body)
		err = errors.Join(err, r.Body.Close())
		r.Header.Del("Content-Length")
		r.Body = io.NopCloser(strings.NewReader(fix.Replace(string(text))))
		return err
	}
	return serve(m.t, proxy)
}

// withTagsOnCreation returns the address of a proxy that applies the tags of a CreateBucket request, which moto drops.
func (m moto) withTagsOnCreation() string {
	return serve(m.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body) // moto rejects a truncated body.
		r.Body = io.NopCloser(bytes.NewReader(sent))
		var create struct {
			XMLName xml.Name    `xml:"CreateBucketConfiguration"`
			Tags    []types.Tag `xml:"Tags>Tag"`
		}
		proxy := m.reverseProxy()
		if xml.Unmarshal(sent, &create) == nil && len(create.Tags) > 0 {
			proxy.ModifyResponse = func(*http.Response) error {
				_, err := m.s3.PutBucketTagging(r.Context(),
					&s3.PutBucketTaggingInput{Bucket: new(strings.Trim(r.URL.Path, "/")), Tagging: &types.Tagging{TagSet: create.Tags}})
				return err
			}
		}
		proxy.ServeHTTP(w, r)
	}))
}
