package aws

import (
	"bytes"
	"encoding/xml"
	"strconv"
	"time"
)

// node is an XML element. The zero node is written as nothing.
type node struct {
	name, attributes, text string
	children               []node
}

func element(name string, children ...node) node { return node{name: name, children: children} }

func text(name, value string) node { return node{name: name, text: value} }

func optional(name, value string) node {
	if value == "" {
		return node{}
	}
	return text(name, value)
}

func boolean(name string, value bool) node { return text(name, strconv.FormatBool(value)) }

func number(name string, value int) node { return text(name, strconv.Itoa(value)) }

func timestamp(name string, value time.Time) node {
	return text(name, value.UTC().Format("2006-01-02T15:04:05.000Z"))
}

func texts(name, member string, values []string) node {
	list := element(name)
	for _, value := range values {
		list.children = append(list.children, text(member, value))
	}
	return list
}

func (n node) in(namespace string) node {
	n.attributes = `xmlns="` + namespace + `"`
	return n
}

func (n node) document() []byte {
	out := bytes.NewBufferString(xml.Header)
	n.write(out)
	return out.Bytes()
}

func (n node) write(out *bytes.Buffer) {
	if n.name == "" {
		return
	}
	out.WriteString("<" + n.name)
	if n.attributes != "" {
		out.WriteString(" " + n.attributes)
	}
	out.WriteByte('>')
	_ = xml.EscapeText(out, []byte(n.text)) // Writing to a buffer cannot fail.
	for _, child := range n.children {
		child.write(out)
	}
	out.WriteString("</" + n.name + ">")
}
