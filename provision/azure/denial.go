package azure

import (
	"net/http"
	"regexp"

	"github.com/shiftwiz/shiftwiz/provision"
)

var deniedAction = regexp.MustCompile(`perform action(?:\(s\))? '([\w./]+)' (?:over|on the linked) scope(?:\(s\))? '([^'\s]+)'`)

// denialOf returns the permission that a refused write lacked, or nil if it was refused for another reason.
func denialOf(request *http.Request, fault *provision.Fault) *provision.Denial {
	if request.Method == http.MethodGet || fault.Class != provision.Permanent {
		return nil
	}
	var lacked provision.Permission
	switch named := deniedAction.FindStringSubmatch(fault.Message); {
	case fault.Code == "Authorization_RequestDenied":
		lacked.Action = "write access in Microsoft Entra"
	case fault.Code != "AuthorizationFailed" && fault.Code != "LinkedAuthorizationFailed":
		return nil
	case named != nil:
		lacked.Action, lacked.Resource = named[1], named[2]
	default:
		lacked.Action = "write access"
	}
	return &provision.Denial{Permission: lacked}
}
