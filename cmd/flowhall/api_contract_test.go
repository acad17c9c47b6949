package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// A contract is the OpenAPI file.
type contract struct {
	file       *openapi3.T
	operations []string       // as patterns of a ServeMux
	router     *http.ServeMux // of those
}

func loadContract(p *process) *contract {
	c := &contract{router: http.NewServeMux()}
	var err error
	c.file, err = openapi3.NewLoader().LoadFromData(p.get("/api/v1/openapi.yaml"))
	must(p.T, err)
	for path, item := range c.file.Paths.Map() {
		methods := slices.Collect(maps.Keys(item.Operations()))
		if item.Extensions["x-connect"] != nil {
			methods = append(methods, http.MethodConnect)
		}
		for _, method := range methods {
			c.operations = append(c.operations, method+" "+path)
			c.router.Handle(method+" "+path, http.NotFoundHandler())
		}
	}
	return c
}

func (c *contract) operationOf(call call) string {
	_, pattern := c.router.Handler(call.request())
	return pattern
}

func (c *contract) check(call call, response *http.Response, body []byte) error {
	request := call.request()
	_, path, _ := strings.Cut(c.operationOf(call), " ")
	item := c.file.Paths.Value(path)
	if item == nil {
		return errors.New("there is no such operation")
	}
	operation, parameters := item.GetOperation(request.Method), map[string]string{}
	for i, segment := range strings.Split(path, "/") {
		parameters[strings.Trim(segment, "{}")] = strings.Split(request.URL.Path, "/")[i]
	}
	input := &openapi3filter.RequestValidationInput{
		Request: request, PathParams: parameters,
		Route:   &routers.Route{Spec: c.file, Path: path, PathItem: item, Method: request.Method, Operation: operation},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, RejectWhenRequestBodyNotSpecified: true},
	}
	if !call.malformed {
		if err := checkRequest(input, call.body); err != nil {
			return err
		}
	}
	return checkResponse(input, response, body)
}

func checkRequest(input *openapi3filter.RequestValidationInput, body string) error {
	operation := input.Route.Operation
	for name := range input.Request.URL.Query() {
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("it lacks the parameter %s", name)
		}
	}
	if err := openapi3filter.ValidateRequest(input.Request.Context(), input); err != nil || body == "" {
		return err
	}
	return checkJSON(operation.RequestBody.Value.Content.Get("application/json").Schema.Value, []byte(body))
}

func checkResponse(input *openapi3filter.RequestValidationInput, response *http.Response, body []byte) error {
	responses := input.Route.Operation.Responses
	described := responses.Status(response.StatusCode)
	if status := response.StatusCode; described == nil && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
		described = responses.Default()
	}
	if described == nil {
		return errors.New("it lacks that status")
	}
	err := openapi3filter.ValidateResponse(input.Request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header,
		Options: &openapi3filter.Options{ExcludeResponseBody: true}, // it knows no lines of JSON, and lets unknown fields pass
	})
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	switch content := described.Value.Content.Get(kind); {
	case err != nil, len(body) == 0 && len(described.Value.Content) == 0:
	case content == nil:
		err = fmt.Errorf("it lacks the type %q", kind)
	case len(body) == 0:
		err = errors.New("the body is empty")
	case kind == "application/json":
		err = checkJSON(content.Schema.Value, body)
	case kind == "application/x-ndjson":
		for line := range bytes.Lines(body) {
			if err = cmp.Or(err, checkJSON(content.Schema.Value, line)); bytes.HasPrefix(line, []byte(`{"error"`)) {
				err = fmt.Errorf("it has failed: %s", line)
			}
		}
	}
	return err
}

func checkJSON(schema *openapi3.Schema, text []byte) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	return cmp.Or(schema.VisitJSON(value, openapi3.EnableFormatValidation()), checkFields(schema, value))
}

// checkFields fails on a field that a schema does not name. The file itself allows
// those, so that a client outlives a server that gains some.
func checkFields(schema *openapi3.Schema, value any) (err error) {
	switch value := value.(type) {
	case []any:
		for i := 0; schema.Items != nil && i < len(value) && err == nil; i++ {
			err = checkFields(schema.Items.Value, value[i])
		}
	case map[string]any:
		properties := maps.Collect(maps.All(schema.Properties))
		for _, part := range slices.Concat(schema.AllOf, schema.OneOf) {
			maps.Copy(properties, part.Value.Properties)
		}
		for name, field := range value {
			if property := cmp.Or(properties[name], schema.AdditionalProperties.Schema); property != nil {
				err = cmp.Or(err, checkFields(property.Value, field))
			} else if schema.AdditionalProperties.Has == nil {
				return fmt.Errorf("it lacks the field %s", name)
			}
		}
	}
	return err
}

func TestAFieldThatASchemaLacksIsFound(t *testing.T) {
	row := openapi3.NewAllOfSchema(openapi3.NewObjectSchema().WithProperty("key", openapi3.NewStringSchema()))
	schema := openapi3.NewObjectSchema().WithProperty("rows", openapi3.NewArraySchema().WithItems(row))
	for text, fits := range map[string]bool{`{"rows": [{"key": "a"}]}`: true, `{"rows": [{"key": "a", "new": 1}]}`: false, `{"rows": null}`: false} {
		if err := checkJSON(schema, []byte(text)); (err == nil) != fits {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
