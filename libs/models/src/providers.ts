import type { ModelEndpoint } from '@handback/contracts';
import type { AgentModel } from '@handback/language';
import {
  defaultSettingsMiddleware,
  extractReasoningMiddleware,
  wrapLanguageModel,
  type JSONValue,
  type LanguageModel,
} from 'ai';

type Model = Exclude<LanguageModel, string> & { specificationVersion: 'v3' };

/** A redirect would take the key and the conversation to a host that the project did not name. */
const fetchHere: typeof fetch = (url, init) => fetch(url, { ...init, redirect: 'error' });

const withOptions = (model: Model, provider: string, options: Record<string, JSONValue | undefined>): Model =>
  wrapLanguageModel({
    model,
    middleware: defaultSettingsMiddleware({ settings: { providerOptions: { [provider]: options } } }),
  });

/** The SDK's model for an endpoint whose `${NAME}`s are resolved. Only that provider's package is loaded. */
export async function openModel(
  { provider, name, base_url: baseURL, api_key: apiKey }: ModelEndpoint,
  { reasoningEffort, verbosity: textVerbosity, thinkingBudget }: AgentModel,
): Promise<Model> {
  const connection = { baseURL, apiKey, fetch: fetchHere };
  switch (provider) {
    case 'openai': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      // OpenAI keeps a response unless it is told not to.
      const options = { store: false, reasoningEffort, textVerbosity };
      return withOptions(createOpenAI(connection)(name), 'openai', options);
    }
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      return withOptions(createAnthropic(connection)(name), 'anthropic', {
        effort: reasoningEffort === 'none' || reasoningEffort === 'minimal' ? 'low' : reasoningEffort,
        thinking: thinkingBudget ? { type: 'enabled', budgetTokens: thinkingBudget } : undefined,
      });
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const server = createOpenAICompatible({
        ...connection,
        baseURL: baseURL ?? '',
        name: 'openaiCompatible',
        includeUsage: true,
        supportsStructuredOutputs: true,
      });
      // Open models write their thinking into the text, where the customer must not see it.
      const middleware = extractReasoningMiddleware({ tagName: 'think' });
      const model = wrapLanguageModel({ model: server(name), middleware });
      return withOptions(model, 'openaiCompatible', { reasoningEffort, textVerbosity });
    }
  }
}
