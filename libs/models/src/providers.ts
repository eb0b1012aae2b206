import type { ModelEndpoint } from '@handback/contracts';
import type { AgentModel } from '@handback/language';
import { extractReasoningMiddleware, wrapLanguageModel, type LanguageModel } from 'ai';
import { leanFetch } from './fetch';

/** The interface that the SDK's providers implement. */
export type Model = Extract<LanguageModel, { specificationVersion: 'v4' }>;
export type Call = Parameters<Model['doGenerate']>[0];
export type Generated = Awaited<ReturnType<Model['doGenerate']>>;

/** The SDK's model for an endpoint whose `${NAME}`s are resolved. Only that provider's package is loaded. */
export async function openModel({
  provider,
  name,
  base_url: baseURL,
  api_key: apiKey,
}: ModelEndpoint): Promise<Model> {
  const connection = { baseURL, apiKey, fetch: leanFetch };
  switch (provider) {
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(connection)(name);
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(connection)(name);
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
      return wrapLanguageModel({ model: server(name), middleware });
    }
  }
}

/** The agent's settings that each provider spells in its own way. */
export function providerOptionsOf(
  provider: ModelEndpoint['provider'],
  { reasoningEffort, verbosity: textVerbosity, thinkingBudget }: AgentModel,
): Call['providerOptions'] {
  switch (provider) {
    case 'openai':
      // OpenAI keeps a response unless it is told not to. The SDK asks for a summary of the reasoning, which nobody reads.
      return { openai: { store: false, reasoningSummary: null, reasoningEffort, textVerbosity } };
    case 'anthropic':
      return {
        anthropic: {
          effort: reasoningEffort === 'none' || reasoningEffort === 'minimal' ? 'low' : reasoningEffort,
          thinking: thinkingBudget ? { type: 'enabled', budgetTokens: thinkingBudget } : undefined,
        },
      };
    case 'openai-compatible':
      return reasoningEffort || textVerbosity
        ? { openaiCompatible: { reasoningEffort, textVerbosity } }
        : undefined;
  }
}
