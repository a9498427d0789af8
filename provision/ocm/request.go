package ocm

import (
	"context"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The SDK generates a separate type for every request, reply and builder. These interfaces describe what those types share.
type (
	request[Reply any] interface {
		SendContext(context.Context) (Reply, error)
	}
	listRequest[Self, Reply any] interface {
		Page(int) Self
		Size(int) Self
		request[Reply]
	}
	listReply[List any] interface {
		Items() List
		Total() int
	}
	writeRequest[Self, Body, Reply any] interface {
		Body(Body) Self
		request[Reply]
	}
	builder[Body any] interface{ Build() (Body, error) }
)

// listAll sends the request once for each page, and returns the items of all pages.
func listAll[Request listRequest[Request, Reply], Reply listReply[List], List interface{ Slice() []Item }, Item any](
	ctx context.Context, r Request,
) (all []Item, _ error) {
	const size = 100
	for number, total := 1, 0; ; number++ {
		reply, err := r.Page(number).Size(size).SendContext(ctx)
		if err != nil {
			return nil, err
		}
		if number > 1 && reply.Total() < total {
			// Pages are addressed by offset, so an item has moved to a page that was already read.
			return nil, &provision.Fault{Class: provision.Transient, Message: "a list in OCM shrank while shiftwiz was reading its pages"}
		}
		items := reply.Items().Slice()
		all, total = append(all, items...), reply.Total()
		// A short page need not be the last, because the service may use a smaller page size than was requested.
		if len(items) == 0 || len(all) >= total && (total > 0 || len(items) < size) {
			return all, nil
		}
	}
}

// get sends the request and returns the reply's body. After an error the body is nil, which the SDK's getters accept.
func get[Reply interface{ Body() Body }, Body any](ctx context.Context, r request[Reply]) (Body, error) {
	reply, err := r.SendContext(ctx)
	return reply.Body(), err
}

// sender returns a function that sends the request and discards the reply.
func sender[Reply any](r request[Reply]) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := r.SendContext(ctx)
		return err
	}
}

// send builds the body and sends the request. After an error the reply may be nil, which the SDK's getters accept.
func send[Request writeRequest[Request, Body, Reply], Body, Reply any](ctx context.Context, r Request, b builder[Body]) (Reply, error) {
	body, err := b.Build()
	if err != nil {
		var none Reply
		return none, err
	}
	return r.Body(body).SendContext(ctx)
}

// write is send for callers that do not need the reply.
func write[Request writeRequest[Request, Body, Reply], Body, Reply any](ctx context.Context, r Request, b builder[Body]) error {
	_, err := send(ctx, r, b)
	return err
}

// optional calls a builder's setter unless the value is zero.
func optional[Builder any, T comparable](set func(T) Builder, value T) { clearable(set, value, false) }

func optionalList[Builder, T any](set func(...T) Builder, values []T) {
	clearableList(set, values, false)
}

func optionalMap[Builder any](set func(map[string]string) Builder, values map[string]string) {
	if len(values) > 0 {
		set(values)
	}
}

// clearable is like optional, but sends even a zero value if the field must be cleared.
func clearable[Builder any, T comparable](set func(T) Builder, value T, clearing bool) {
	if value != *new(T) || clearing {
		set(value)
	}
}

func clearableList[Builder, T any](set func(...T) Builder, values []T, clearing bool) {
	if len(values) > 0 || clearing {
		set(values...)
	}
}

// quote returns the text as a string literal of OCM's search language.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
