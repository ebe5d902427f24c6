// Run from a folder that has @a2a-js/sdk, with the agent's URL as the argument. Prints what the client saw.
import { Role, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

const client = await new ClientFactory().createFromUrl(process.argv[2]);
const options = { serviceParameters: { Authorization: `Bearer ${process.env.A2A_AUTH_TOKEN}` } };
const saying = (value, configuration) => ({
  message: { messageId: crypto.randomUUID(), role: Role.ROLE_USER, parts: [{ content: { $case: "text", value } }] },
  configuration,
});
const textOf = (task) => task.artifacts[0].parts[0].content.value;

const sent = await client.sendMessage(saying("echo"), options);
const streamed = new Set();
for await (const event of client.sendMessageStream(saying("count"), options)) streamed.add(event.payload.$case);
const held = await client.sendMessage(saying("hold", { returnImmediately: true }), options);
const listed = await client.listTasks({ contextId: held.contextId, status: TaskState.TASK_STATE_WORKING }, options);
const cancelled = await client.cancelTask({ id: held.id }, options);

console.log(
  JSON.stringify({
    sent: textOf(sent),
    got: textOf(await client.getTask({ id: sent.id }, options)),
    streamed: [...streamed],
    listed: listed.tasks.map((task) => task.id === held.id),
    cancelled: TaskState[cancelled.status.state],
    refused: await client.sendMessage(saying("refuse"), options).catch((error) => error.message),
  }),
);
