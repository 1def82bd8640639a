import { chat } from '../test/support/model/chat';
import { QUESTION_OPTIONS } from '../test/support/model/common';
import { gemini } from '../test/support/model/gemini';
import { responses } from '../test/support/model/responses';

function rewrite(format, change) {
  const { stream } = format;
  format.stream = (send, body) => {
    let question;
    const finish = stream((data, event) => send((question && change(data, question)) || data, event), body);
    return (step) => {
      question = step.question && { question: step.question, header: 'Question', options: QUESTION_OPTIONS };
      finish(step);
    };
  };
}

/**
 * The scripted model asks its questions of Claude Code alone. For the others, this turns a `shell` step
 * that has a `question` into a call of their question tool.
 */
export function teachQuestions() {
  rewrite(chat, (data, question) => {
    const call = data.choices?.[0].delta.tool_calls?.[0];
    if (call) call.function = { name: 'question', arguments: JSON.stringify({ questions: [question] }) };
  });
  rewrite(gemini, (data, question) => {
    const args = { questions: [{ ...question, type: 'choice' }] };
    data.candidates[0].content.parts = [{ functionCall: { name: 'ask_user', args } }];
  });
  rewrite(responses, (data, question) => {
    const call = { name: 'request_user_input', arguments: JSON.stringify({ questions: [{ ...question, id: 'q' }] }) };
    if (data.item) data.item = { type: 'function_call', call_id: data.item.call_id, ...call };
  });
}
