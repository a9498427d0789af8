package aws

import "strings"

// Command is a line for the AWS CLI that acts in the client's region, such as Command("ec2 delete-vpc", "--vpc-id", id).
func (c *Client) Command(operation string, arguments ...string) string {
	return strings.Join(append([]string{"aws", operation, "--region", c.region}, arguments...), " ")
}
