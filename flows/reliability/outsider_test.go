package reliability

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	controllersPath = "/apis/operator.openshift.io/v1/namespaces/openshift-ingress-operator/ingresscontrollers"
	asJSON, asForm  = "application/json", "application/x-www-form-urlencoded"
)

// outsider reaches the services as someone other than shiftwiz would, with none of its code.
type outsider struct{ *world }

func decoded[T any](text string) (value T) {
	flowtest.Must(0, json.Unmarshal([]byte(text), &value))
	return value
}

func (o outsider) send(method, address, contentType, body, authorization string) string {
	o.Helper()
	request, reply := httptest.NewRequestWithContext(o.Context(), method, address, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Authorization", authorization)
	if o.box.ServeHTTP(reply, request); reply.Code >= http.StatusBadRequest {
		o.Fatalf("%s %s: %s", method, address, reply.Body)
	}
	return reply.Body.String()
}

func (o outsider) bearer(address string, form url.Values) string {
	return "Bearer " + flowtest.Field(o.send(http.MethodPost, address, asForm, form.Encode(), ""), "access_token")
}

// inOCM gives a way to call OCM about the one cluster that there is.
func (o outsider) inOCM() func(method, path, body string) string {
	token := o.bearer(sandbox.OCMTokenURL, url.Values{"grant_type": {"refresh_token"}, "client_id": {"cloud-services"}, "refresh_token": {sandbox.OCMToken}})
	cluster := sandbox.OCMURL + "/api/clusters_mgmt/v1/clusters/" + o.Resources("cluster")[0].ID
	return func(method, path, body string) string {
		o.Helper()
		return o.send(method, cluster+path, asJSON, body, token)
	}
}

func (o outsider) inARM(method, id, version, body string) string {
	o.Helper()
	login, arm, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	token := o.bearer(login+"/"+sandbox.AzureTenantID+"/oauth2/v2.0/token", url.Values{"grant_type": {"client_credentials"},
		"client_id": {sandbox.AzureClientID}, "client_secret": {sandbox.AzureClientSecret}, "scope": {"https://management.core.windows.net//.default"}})
	return o.send(method, arm+id+"?api-version="+version, asJSON, body, token)
}

// inCluster calls the API of the cluster named c. A body is applied as oc does with --server-side --force-conflicts.
func (o outsider) inCluster(method, path, body string) string {
	o.Helper()
	config := flowtest.Must(clientcmd.RESTConfigFromKubeConfig(flowtest.Must(o.box.Kubeconfig("c"))))
	transport := &http.Transport{DialContext: o.network.Dial, TLSClientConfig: flowtest.Must(rest.TLSConfigFor(config)), DisableKeepAlives: true}
	if body != "" {
		path += "?fieldManager=oc&force=true"
	}
	request := flowtest.Must(http.NewRequestWithContext(o.Context(), method, config.Host+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/apply-patch+yaml")
	reply, err := flowtest.Must(rest.HTTPWrappersForConfig(config, transport)).RoundTrip(request)
	flowtest.Must(0, err)
	defer reply.Body.Close() //nolint:errcheck // It was only read.
	var text json.RawMessage
	if flowtest.Must(0, json.NewDecoder(reply.Body).Decode(&text)); reply.StatusCode >= http.StatusBadRequest {
		o.Fatalf("%s %s: %s", method, path, text)
	}
	return string(text)
}

func (o outsider) inAWS() awssdk.Config {
	return awssdk.Config{Region: "us-east-2", BaseEndpoint: new(sandbox.AWSEndpoint), HTTPClient: &http.Client{Transport: o.transport},
		Credentials: credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, "")}
}
