package aws

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// provider is an IAM OpenID Connect provider. Its URL has no scheme.
type provider struct {
	URL                    string
	ClientIDs, Thumbprints []string
	Created                time.Time
	Tags                   tags
}

const clientIDLimit = 100

var (
	clientID    = regexp.MustCompile(`^.+$`)
	providerURL = regexp.MustCompile(`^https://[^/?#\s]+[^?#\s]*$`)
	thumbprint  = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
)

// ProviderARN returns the ARN of an issuer's provider in the commercial partition. The provider need not exist.
func ProviderARN(issuerURL string) string {
	return iamPrefix + "oidc-provider/" + strings.TrimPrefix(issuerURL, "https://")
}

// ProviderClientIDs returns the audiences of an issuer's provider, if it has one.
func (a *Account) ProviderClientIDs(issuerURL string) ([]string, bool) {
	p := a.Providers[a.Localize(ProviderARN(issuerURL))]
	if p == nil {
		return nil, false
	}
	return p.ClientIDs, true
}

func onProvider(operation func(*call, *provider) ([]node, error)) formOperation {
	return func(c *call) ([]node, error) {
		arn := c.get("OpenIDConnectProviderArn")
		p := c.account.Providers[arn]
		if p == nil {
			return nil, noSuchEntity("OpenIDConnect Provider not found for arn %s", arn)
		}
		return operation(c, p)
	}
}

func createProvider(c *call) ([]node, error) {
	url := c.get("Url")
	if err := checkText(url, "url", 255, providerURL); err != nil {
		return nil, err
	}
	p := &provider{
		URL: strings.TrimPrefix(url, "https://"), Created: c.Now,
		ClientIDs: c.list("ClientIDList.member"), Thumbprints: c.list("ThumbprintList.member"),
	}
	for _, each := range p.Thumbprints {
		if err := checkText(each, "thumbprintList", 40, thumbprint); err != nil {
			return nil, err
		}
	}
	var err error
	if p.Tags, err = policyTags.merge(nil, c.tagList("Tags.member")); err != nil {
		return nil, err
	}
	arn := c.account.Localize(ProviderARN(url))
	if c.account.Providers[arn] != nil {
		return nil, conflict("EntityAlreadyExists", "Provider with url %s already exists.", url)
	}
	c.account.Providers[arn] = p
	return []node{text("OpenIDConnectProviderArn", arn), p.Tags.iamXML()}, nil
}

func getProvider(_ *call, p *provider) ([]node, error) {
	return []node{text("Url", p.URL), texts("ClientIDList", "member", p.ClientIDs), texts("ThumbprintList", "member", p.Thumbprints),
		timestamp("CreateDate", p.Created), p.Tags.iamXML()}, nil
}

func tagProvider(c *call, p *provider) (_ []node, err error) {
	p.Tags, err = policyTags.merge(p.Tags, c.tagList("Tags.member"))
	return nil, err
}

func addClientID(c *call, p *provider) ([]node, error) {
	id := c.get("ClientID")
	if !slices.Contains(p.ClientIDs, id) {
		p.ClientIDs = append(p.ClientIDs, id)
	}
	if len(p.ClientIDs) > clientIDLimit {
		return nil, conflict("LimitExceeded", "Cannot exceed quota for ClientIdsPerOpenIdConnectProvider: %d", clientIDLimit)
	}
	return nil, checkText(id, "clientID", 255, clientID)
}

func removeClientID(c *call, p *provider) ([]node, error) {
	id := c.get("ClientID")
	p.ClientIDs = slices.DeleteFunc(p.ClientIDs, func(other string) bool { return other == id })
	return nil, checkText(id, "clientID", 255, clientID)
}

func deleteProvider(c *call, p *provider) ([]node, error) {
	delete(c.account.Providers, c.account.Localize(ProviderARN(p.URL)))
	return nil, nil
}

func listProviders(c *call) ([]node, error) {
	list := element("OpenIDConnectProviderList")
	for _, arn := range slices.Sorted(maps.Keys(c.account.Providers)) {
		list.children = append(list.children, element("member", text("Arn", arn)))
	}
	return []node{list}, nil
}
