package state

import (
	"strings"
	"testing"
)

func TestALocationIsReadFromItsURL(t *testing.T) {
	for url, want := range map[string]Location{
		"s3://team-state":                 {Service: S3, Bucket: "team-state"},
		"s3://team-state/":                {Service: S3, Bucket: "team-state"},
		"s3://team.state/prod/eu":         {Service: S3, Bucket: "team.state", Prefix: "prod/eu/"},
		"azblob://team1/state/prod.v2/":   {Service: AzureBlob, Account: "team1", Bucket: "state", Prefix: "prod.v2/"},
		"azblob://team1/shiftwiz-state/a": {Service: AzureBlob, Account: "team1", Bucket: "shiftwiz-state", Prefix: "a/"},
	} {
		if got, err := ParseLocation(url); got != want || err != nil || got.String() != strings.TrimSuffix(url, "/") {
			t.Errorf("%s is %#v (%s), %v; want %#v", url, got, got, err, want)
		}
	}
}

func TestABadLocationIsRefusedWithoutQuotingIt(t *testing.T) {
	for url, want := range map[string]string{
		"hunter2":                            "must be s3://",
		"gs://hunter2/x":                     "must be s3://",
		"s3://key:hunter2@bucket/x":          "a bucket's name",
		"s3://hunter2/a/../b":                "the prefix",
		"s3://hunter2//a":                    "the prefix",
		"azblob://hunter2":                   "a container's name",
		"azblob://hunter2.blob.example/c":    "a storage account's name",
		"azblob://team1/state/x?sig=hunter2": "the prefix",
	} {
		if _, err := ParseLocation(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %q", url, err, want)
		}
	}
}
