// memlite's plugin for OpenCode. `memlite install` writes this file anew, so do not edit it.
// It passes events to `memlite hook`. A throw would cost the user a prompt, so none gets out.
import { execFile } from "node:child_process"

const COMMAND = []
const TIMEOUT_MS = 10_000
const TOOLS = new Set(["read", "edit", "write", "apply_patch", "bash"])

const guarded = (work) => (input, output) => work(input, output).catch(() => {})
const isTyped = (part) => part.type === "text" && !part.synthetic && !part.ignored
const words = (parts) => parts.filter(isTyped).map((part) => part.text).join("\n")

export const Memlite = async ({ client, directory }) => {
  // By id, the sessions that this process has seen.
  const sessions = new Map()
  // The client does not wait for an event's handler, so `dispose` does.
  const pending = new Set()

  const run = (payload) =>
    new Promise((resolve) => {
      const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true }
      const child = execFile(COMMAND[0], COMMAND.slice(1), options, (_, out) => resolve(out))
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify(payload))
    })

  // Resolves to what the model is to be told, which is nothing if anything goes wrong.
  const hook = async (hook_event_name, session, fields) => {
    try {
      const common = { session_id: session.root, agent_id: session.subagent, turn_id: session.turn }
      const from = { cwd: directory, client_pid: process.pid, is_headless: session.isHeadless }
      const reply = JSON.parse(await run({ hook_event_name, ...common, ...from, ...fields }))
      const body = { title: "memlite", message: reply.systemMessage, variant: "info" }
      if (body.message) client.tui?.showToast({ body }).catch(() => {})
      return reply.hookSpecificOutput?.additionalContext ?? ""
    } catch {
      return ""
    }
  }

  const lastMessage = async (id) =>
    (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1)

  const describe = async (id) => {
    const { parentID, permission } = (await client.session.get({ path: { id } })).data
    // `opencode run` forbids questions, as nobody is there to answer them.
    const isHeadless = permission?.some((r) => r.permission === "question" && r.action === "deny")
    const opening = (await lastMessage(id)) ? "resume" : "startup"
    if (!parentID) return { root: id, isHeadless, opening }
    return { root: (await sessionOf(parentID)).root, subagent: id, opening }
  }

  const sessionOf = async (id) => {
    if (!sessions.has(id)) sessions.set(id, await describe(id))
    return sessions.get(id)
  }

  // The brief comes with whatever follows a start or a compaction.
  const brief = async (session) => {
    const source = session.opening
    session.opening = undefined
    return source ? hook(session.subagent ? "subagent" : "start", session, { source }) : ""
  }

  const finish = async (session) => {
    const turn_id = session.turn
    session.turn = undefined
    const last = await lastMessage(session.root)
    const isAnswered = last?.info.parentID === turn_id && !last.info.error && !last.info.summary
    if (isAnswered) await hook("answer", session, { turn_id, answer: words(last.parts) })
    else await hook("failure", session)
  }

  // What /undo takes back may hold the brief, and has to be marked though no prompt follows.
  const followUndo = async ({ id, revert }) => {
    if (revert?.messageID === sessions.get(id)?.undoneFrom) return
    const session = await sessionOf(id)
    session.undoneFrom = revert?.messageID
    if (revert) session.opening = "compact"
    if (!session.subagent) await hook("compaction", session)
  }

  const track = (work) => {
    const tracked = work.catch(() => {}).finally(() => pending.delete(tracked))
    pending.add(tracked)
  }

  return {
    // The parts hold a command's template, which is not what the user said.
    "command.execute.before": guarded(async (input, { parts }) => {
      const memlite_typed = `/${input.command} ${input.arguments}`.trim()
      for (const part of parts.filter(isTyped)) part.metadata = { ...part.metadata, memlite_typed }
    }),

    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID)
      const told = [await brief(session)]
      if (!session.subagent) {
        session.turn = message.id
        const command = parts.find((part) => part.metadata?.memlite_typed)
        const prompt = command?.metadata.memlite_typed ?? words(parts)
        told.push(await hook("prompt", session, { prompt }))
      }
      const text = told.filter(Boolean).join("\n")
      if (!text || !parts.at(-1)?.id) return
      const id = `${parts.at(-1).id}m`
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }),

    "tool.execute.after": guarded(async ({ tool, sessionID, callID, args }, result) => {
      if (!TOOLS.has(tool) || typeof result.output !== "string") return
      const session = await sessionOf(sessionID)
      const { filePath, command, patchText } = args
      const ran = tool === "bash" ? { command, output: result.output, exit: result.metadata?.exit } : {}
      const told = [await brief(session)]
      told.push(await hook("action", session, { call: callID, filePath, patchText, ...ran }))
      for (const text of told.filter(Boolean)) result.output += `\n\n${text}`
    }),

    event: guarded(async ({ event }) => {
      const { info, sessionID } = event.properties ?? {}
      if (event.type === "session.updated") return track(followUndo(info))
      const session = sessions.get(sessionID)
      if (!session || session.subagent) return
      if (event.type === "session.compacted") session.opening = "compact"
      if (event.type === "session.idle" && session.turn) track(finish(session))
    }),

    dispose: guarded(async () => {
      await Promise.all(pending)
      const own = [...sessions.values()].filter((session) => !session.subagent)
      sessions.clear()
      await Promise.all(own.map((session) => hook("end", session)))
    }),
  }
}
