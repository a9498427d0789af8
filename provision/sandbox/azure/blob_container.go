package azure

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// blobPageSize is both the default and the largest size of a page.
const blobPageSize = 5000

var containerName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

type container struct {
	header
	// Access is blob or container, or empty for a private container.
	Access   string `json:",omitempty"`
	Modified time.Time
}

func (a *storageAccount) containerID(name string) string {
	return a.ID + "/blobServices/default/containers/" + name
}

func (a *storageAccount) setContainer(name, access string, now time.Time) error {
	switch {
	case len(name) < 3 || len(name) > 63 || !containerName.MatchString(name):
		return invalid("InvalidResourceName", "The specified resource name contains invalid characters.")
	case !slices.Contains([]string{"", "blob", "container"}, access):
		return invalid("InvalidHeaderValue", "The public access level is not valid.")
	case access != "" && !a.Properties.PublicAccess:
		return refuse(http.StatusConflict, "PublicAccessNotPermitted", "Public access is not permitted on this storage account.")
	}
	a.Containers.put(name, &container{header{ID: a.containerID(name), Name: name, Etag: newBlobETag()}, access, now})
	return nil
}

func (w *cloud) isContainer(id string) bool {
	a := w.StorageAccounts.get(topOf(id))
	return a != nil && a.Containers.get(nameOf(id)) != nil && strings.EqualFold(id, a.containerID(nameOf(id)))
}

func (w *cloud) storageInventory() []wire.Resource {
	all := listed("storage-account", w.StorageAccounts)
	for _, a := range w.StorageAccounts {
		all = append(all, listed("blob-container", a.Containers)...)
	}
	return all
}

func createContainer(c *blobCall) (wire.Reply, error) {
	if c.account.Containers.get(c.containerName) != nil {
		return wire.Reply{}, refuse(http.StatusConflict, "ContainerAlreadyExists", "The specified container already exists.")
	}
	if err := c.account.setContainer(c.containerName, c.http.Header.Get("X-Ms-Blob-Public-Access"), c.Now); err != nil {
		return wire.Reply{}, err
	}
	k := c.account.Containers.get(c.containerName)
	return stamped(http.StatusCreated, k.Etag, k.Modified), nil
}

func getContainerProperties(c *blobCall) (wire.Reply, error) {
	k := c.account.Containers.get(c.containerName)
	reply := stamped(http.StatusOK, k.Etag, k.Modified)
	if k.Access != "" {
		reply.Header.Set("X-Ms-Blob-Public-Access", k.Access)
	}
	return reply, nil
}

type blobItem struct {
	Name             string
	Snapshot         string `xml:",omitempty"`
	VersionID        string `xml:"VersionId,omitempty"`
	IsCurrentVersion bool   `xml:",omitempty"`
	Deleted          bool   `xml:",omitempty"`
	Properties       struct {
		Modified               string `xml:"Last-Modified"`
		Etag                   string
		Size                   int `xml:"Content-Length"`
		BlobType               string
		ServerEncrypted        bool
		RemainingRetentionDays *int `xml:",omitempty"`
	}
}

// position orders a listing: by name, and then oldest first, with the current blob last.
func (b blobItem) position() string {
	if b.IsCurrentVersion || b.Snapshot+b.VersionID == "" && !b.Deleted {
		return b.Name + "\x00~"
	}
	return b.Name + "\x00" + b.Snapshot + b.VersionID
}

func (c *blobCall) item(v blobVersion, current bool) blobItem {
	b := blobItem{Name: v.Key, Snapshot: v.Meta.Snapshot, VersionID: v.Meta.Version, IsCurrentVersion: current && v.Meta.Version != ""}
	p := &b.Properties
	p.Modified, p.Etag, p.Size, p.BlobType, p.ServerEncrypted = httpTime(v.Modified), v.Meta.ETag, v.Size, "BlockBlob", true
	if b.Deleted = v.Meta.softDeleted(); b.Deleted {
		p.RemainingRetentionDays = new(int(v.Meta.KeptUntil.Sub(c.Now) / day))
	}
	return b
}

// items lists the blobs under a prefix, with the other datasets that are included.
func (c *blobCall) items(prefix string, include []string) (all []blobItem, err error) {
	current, err := c.current.List(prefix)
	for _, v := range current {
		all = append(all, c.item(v, true))
	}
	if err != nil || len(include) == 0 {
		return all, err
	}
	keys, err := c.past.List(prefix)
	for _, key := range keys {
		versions, err := c.pastOf(key.Key)
		if err != nil {
			return nil, err
		}
		for _, v := range versions {
			if (v.Meta.Snapshot == "" || slices.Contains(include, "snapshots")) &&
				(v.Meta.Version == "" || slices.Contains(include, "versions")) &&
				(!v.Meta.softDeleted() || slices.Contains(include, "deleted")) {
				all = append(all, c.item(v, false))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b blobItem) int { return cmp.Compare(a.position(), b.position()) })
	return all, err
}

func listBlobs(c *blobCall) (wire.Reply, error) {
	include := strings.FieldsFunc(c.query.Get("include"), func(r rune) bool { return r == ',' })
	size, badSize := strconv.Atoi(cmp.Or(c.query.Get("maxresults"), strconv.Itoa(blobPageSize)))
	marker, badMarker := base64.RawURLEncoding.DecodeString(c.query.Get("marker"))
	unknown := func(dataset string) bool {
		return !slices.Contains([]string{"snapshots", "versions", "deleted"}, dataset)
	}
	if badSize != nil || size < 1 || badMarker != nil || slices.ContainsFunc(include, unknown) || c.query.Has("delimiter") {
		return wire.Reply{}, invalid("InvalidQueryParameterValue", "A query parameter is invalid, or the sandbox does not support it.")
	}
	all, err := c.items(c.query.Get("prefix"), include)
	if err != nil {
		return wire.Reply{}, err
	}
	out := struct {
		XMLName   xml.Name `xml:"EnumerationResults"`
		Container string   `xml:"ContainerName,attr"`
		Prefix    string   `xml:",omitempty"`
		Blobs     struct{ Blob []blobItem }
		Next      string `xml:"NextMarker"`
	}{Container: c.containerName, Prefix: c.query.Get("prefix")}
	all = slices.DeleteFunc(all, func(b blobItem) bool { return b.position() < string(marker) })
	if size = min(size, blobPageSize); len(all) > size {
		all, out.Next = all[:size], base64.RawURLEncoding.EncodeToString([]byte(all[size].position()))
	}
	out.Blobs.Blob = all
	return xmlReply(http.StatusOK, out), nil
}
