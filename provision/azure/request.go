package azure

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/shiftwiz/shiftwiz/provision"
)

// These functions send the requests for which the SDK has no client, or a client that needs far more code than the request.

func (c *Client) armURL(id ID, path, version string) string {
	return runtime.JoinPaths(c.ARM, string(id)+path) + "?api-version=" + version
}

func (c *Client) graphURL(path string) string { return c.Graph + "/v1.0" + path }

// filter returns an OData query for a field that equals a value.
func filter(field, value string) string {
	return "$filter=" + strings.ReplaceAll(url.QueryEscape(field+" eq '"+strings.ReplaceAll(value, "'", "''")+"'"), "+", "%20")
}

type requestOption func(*policy.Request) error

func call[Reply any](ctx context.Context, p runtime.Pipeline, method, link string, options ...requestOption) (reply Reply, err error) {
	request, err := runtime.NewRequest(ctx, method, link)
	if err != nil {
		return reply, err
	}
	request.Raw().Header.Set("Accept", "application/json")
	for _, option := range options {
		if err := option(request); err != nil {
			return reply, err
		}
	}
	response, err := p.Do(request) //nolint:bodyclose // The pipeline has read and closed it.
	if err != nil {
		return reply, err
	}
	err = runtime.UnmarshalAsJSON(response, &reply)
	return reply, err
}

func body[T any](value T) requestOption {
	return func(request *policy.Request) error { return runtime.MarshalAsJSON(request, value) }
}

func header(name, value string) requestOption {
	return func(request *policy.Request) error {
		request.Raw().Header.Set(name, value)
		return nil
	}
}

// list reads every page of an ARM or Graph list.
func list[Item any](ctx context.Context, p runtime.Pipeline, link string) (all []Item, err error) {
	for link != "" {
		page, err := call[struct {
			Value     []Item `json:"value"`
			NextARM   string `json:"nextLink"`
			NextGraph string `json:"@odata.nextLink"`
		}](ctx, p, http.MethodGet, link)
		if err != nil {
			return nil, err
		}
		all, link = append(all, page.Value...), cmp.Or(page.NextARM, page.NextGraph)
	}
	return all, nil
}

// pages reads every page of an SDK list.
func pages[Page, Item any](ctx context.Context, pager *runtime.Pager[Page], items func(Page) []*Item) (all []Item, err error) {
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, item := range items(page) {
			all = append(all, val(item))
		}
	}
	return all, nil
}

// orNone returns an empty list if the subscription has not registered the provider.
func orNone[Item any](all []Item, err error) ([]Item, error) {
	if provision.HasCode(err, unregistered) {
		return nil, nil
	}
	return all, err
}

// val reads one of the SDK's optional fields.
func val[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// optional omits an empty string from a request.
func optional[T ~string](text T) *string {
	if text == "" {
		return nil
	}
	return new(string(text))
}
