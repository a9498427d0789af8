package aws

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const jsonContentType = "application/x-amz-json-1.1"

type jsonOperation func(*call) ([]byte, error)

// jsonProtocol is the protocol of KMS, Secrets Manager and Service Quotas. It maps operation names to operations.
type jsonProtocol map[string]jsonOperation

func typed[In, Out any](operation func(*call, In) (Out, error)) jsonOperation {
	return func(c *call) ([]byte, error) {
		var in In
		if err := decodeStrictly(string(c.body), &in); err != nil {
			return nil, invalid("SerializationException", "%v", err)
		}
		out, err := operation(c, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
}

func (jsonProtocol) action(q *Request) string {
	_, action, _ := strings.Cut(q.http.Header.Get("X-Amz-Target"), ".")
	return action
}

func (jsonProtocol) unknownKey() error {
	return invalid("UnrecognizedClientException", "The security token included in the request is invalid.")
}

func (p jsonProtocol) answer(c *call) (wire.Reply, error) {
	operation, ok := p[c.Action]
	if !ok {
		return wire.Reply{}, invalid("UnknownOperationException", "Could not find operation %s", c.Action)
	}
	body, err := operation(c)
	return c.reply(http.StatusOK, jsonContentType, body), err
}

func (jsonProtocol) refusal(q *Request, f *fault) wire.Reply {
	body, _ := json.Marshal(map[string]string{"__type": f.code, "Message": f.message}) // Strings always encode.
	return q.reply(f.status, jsonContentType, body)
}
